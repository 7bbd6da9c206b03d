"""Runs any stock recognizer on a batch of clips, for its features and its logits."""

from collections.abc import Sequence
from typing import NamedTuple

import torch
import torch.nn.functional as F
from mmaction.models.heads import BaseHead
from mmaction.models.recognizers import BaseRecognizer, Recognizer2D
from torch import Tensor

from ..heads.kinds import ScoringHead

# One map, SlowFast's two, or MViT's map and class token for each scale.
Maps = Tensor | Sequence['Maps']


class Pass(NamedTuple):
    """What a recognizer made of ``N`` samples.

    Attributes:
        features: ``(N, D)``, pooled, in float32.
        logits: ``(N, R, K)`` in float32. ``R`` counts a sample's views or, under a
            ``FramewiseHead``, its frames.
        maps, head_arguments: What the head was given.
    """

    features: Tensor
    logits: Tensor
    maps: Maps
    head_arguments: dict

    def over_time(self) -> Tensor:
        """``(N, T, D)``. A backbone that pools by itself has one moment for each view."""
        moments = _pool_space(self.maps)
        return moments.reshape(len(self.features), -1, moments.shape[2])


def run_recognizer(recognizer: BaseRecognizer, clips: Tensor) -> Pass:
    """``clips`` is ``(N, views, T, H, W, C)`` pixels, or ``(N, views, T, D)`` cached features."""
    inputs = _prepare(recognizer, clips) if clips.ndim == 6 else clips
    maps, head_arguments = recognizer.extract_feat(inputs)
    logits = _run_head(recognizer.cls_head, maps, head_arguments, len(clips))
    features = _pool(maps)
    features = features.reshape(len(clips), -1, features.shape[1]).mean(1)
    return Pass(features, logits, maps, head_arguments)


@torch.no_grad()
def guess_without_dropout(head: BaseHead, done: Pass) -> Tensor:
    """Each sample's best class, as the head would give it in testing."""
    modes = {module: module.training for module in head.modules()}
    head.eval()
    logits = _run_head(head, done.maps, done.head_arguments, len(done.features))
    for module, was_training in modes.items():
        module.training = was_training
    return logits.mean(1)[:, : head.num_classes].argmax(1)


def class_scores(head: BaseHead, logits: Tensor) -> Tensor:
    """``(N, R, K)`` logits to each sample's ``(N, C)`` probabilities, as its head combines them."""
    if isinstance(head, ScoringHead):
        return head.class_scores(logits)
    if head.average_clips == 'score':
        return logits.mean(1).softmax(1)
    return logits.softmax(2).mean(1)


def _run_head(head: BaseHead, maps: Maps, arguments: dict, samples: int) -> Tensor:
    logits = head(maps, **arguments)
    return logits.float().reshape(samples, -1, logits.shape[-1])


def _prepare(recognizer: BaseRecognizer, clips: Tensor) -> Tensor:
    """Normalise as the recognizer's preprocessor would, and view the result in its layout."""
    preprocessor = recognizer.data_preprocessor
    clips = (clips.flip(-1) if preprocessor.to_rgb else clips).to(torch.float32, copy=True)
    if preprocessor._enable_normalize:
        # Whole rows at a time: broadcasting over a last axis of 3 doesn't vectorise.
        width, channels = clips.shape[-2:]
        mean = preprocessor.mean.flatten().expand(channels).repeat(width)
        std = preprocessor.std.flatten().expand(channels).repeat(width)
        clips = clips.flatten(-2).sub_(mean).div_(std).unflatten(-1, (width, channels))
    if isinstance(recognizer, Recognizer2D):
        return clips.flatten(1, 2).permute(0, 1, 4, 2, 3)
    return clips.permute(0, 1, 5, 2, 3, 4)


def _pool(maps: Maps) -> Tensor:
    if isinstance(maps, Tensor):
        return maps.float().flatten(2).mean(2) if maps.ndim > 2 else maps.float()
    if isinstance(maps[-1], list):  # MViT's class token
        return _pool(maps[-1][-1])
    return torch.cat([_pool(pathway) for pathway in maps], 1)


def _pool_space(maps: Maps) -> Tensor:
    """``(rows, T, D)``."""
    if isinstance(maps, Tensor):
        return maps.float().mean((3, 4)).transpose(1, 2) if maps.ndim == 5 else _pool(maps)[:, None]
    if isinstance(maps[-1], list):  # MViT's map
        return _pool_space(maps[-1][0])
    pathways = [_pool_space(pathway).transpose(1, 2) for pathway in maps]
    slow = pathways[0].shape[2]
    return torch.cat([F.adaptive_avg_pool1d(path, slow) for path in pathways], 1).transpose(1, 2)
