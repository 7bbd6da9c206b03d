"""Runs any stock recognizer on a batch of clips, for its pooled features and its logits."""

from typing import Any

import torch
from mmaction.models.recognizers import Recognizer2D
from torch import Tensor, nn

from ..heads import OutlierHead


def use_channels_last(model: nn.Module) -> None:
    """Lay out kernels as frames already are, which convolutions on all devices prefer."""
    layouts = {4: torch.channels_last, 5: torch.channels_last_3d}
    for parameter in model.parameters():
        if parameter.ndim in layouts:
            # `contiguous` would leave 1x1 kernels with strides that read as the other layout.
            parameter.data = parameter.data.to(memory_format=layouts[parameter.ndim])


def run_recognizer(recognizer: Any, clips: Tensor) -> tuple[Tensor, Tensor]:
    """Features ``(N, D)`` and logits ``(N, R, K)``, in float32.

    ``R`` counts the views of a sample or, under an ``OutlierHead``, its frames.

    Args:
        clips: ``(N, views, T, H, W, C)`` pixels, or ``(N, views, T, D)`` cached features.
    """
    inputs = _prepare(recognizer, clips) if clips.ndim == 6 else clips
    maps, head_arguments = recognizer.extract_feat(inputs)
    logits = recognizer.cls_head(maps, **head_arguments)
    features = _pool(maps)
    return (
        features.reshape(len(clips), -1, features.shape[1]).mean(1),
        logits.float().reshape(len(clips), -1, logits.shape[-1]),
    )


def class_scores(head: Any, logits: Tensor) -> Tensor:
    """``(N, R, K)`` logits to each sample's ``(N, C)`` probabilities, as its head combines them."""
    if isinstance(head, OutlierHead):
        return head.average_clip(logits.flatten(0, 1), logits.shape[1])
    if head.average_clips == 'score':
        return logits.mean(1).softmax(1)
    return logits.softmax(2).mean(1)


def _prepare(recognizer: Any, clips: Tensor) -> Tensor:
    """Normalise as the recognizer's preprocessor would, and view the result in its layout."""
    preprocessor = recognizer.data_preprocessor
    clips = (clips.flip(-1) if preprocessor.to_rgb else clips).to(torch.float32, copy=True)
    if hasattr(preprocessor, 'mean'):
        # Whole rows at a time: broadcasting over a last axis of 3 doesn't vectorise.
        rows, width = clips.flatten(-2), clips.shape[-2]
        mean, std = (
            part.flatten().expand(clips.shape[-1]).repeat(width)
            for part in (preprocessor.mean, preprocessor.std)
        )
        clips = rows.sub_(mean).div_(std).unflatten(-1, clips.shape[-2:])
    if isinstance(recognizer, Recognizer2D):
        return clips.flatten(1, 2).permute(0, 1, 4, 2, 3)
    return clips.permute(0, 1, 5, 2, 3, 4)


def _pool(maps: Any) -> Tensor:
    if isinstance(maps, Tensor):
        return maps.float().flatten(2).mean(2) if maps.ndim > 2 else maps.float()
    if isinstance(maps[-1], list):  # MViT: a map and a class token for each scale
        return _pool(maps[-1][-1])
    return torch.cat([_pool(pathway) for pathway in maps], 1)  # SlowFast
