from typing import Any

import torch
from mmaction.registry import MODELS
from mmaction.utils import SampleList
from mmengine.model import BaseModel
from torch import Tensor, nn

from ..heads import OutlierHead
from .passes import class_scores, run_recognizer

_FRAMES_PER_PASS = 64


@MODELS.register_module()
class TwoStreamRecognizer(BaseModel):
    """An RGB and a flow recognizer, whose logits are summed."""

    def __init__(self, rgb: dict | nn.Module, flow: dict | nn.Module) -> None:
        super().__init__()
        self.rgb, self.flow = (
            MODELS.build(stream) if isinstance(stream, dict) else stream for stream in (rgb, flow)
        )

    def forward(self, inputs: Any, data_samples: Any = None, mode: str = 'predict') -> SampleList:
        """For ``inference_recognizer``. ``inputs`` is what ``PackStreams`` gives."""
        for position, sample in enumerate(data_samples):
            clips = {stream: batch[position] for stream, batch in inputs.items()}
            scores = predict_clips(self, clips)[0]
            sample.set_pred_score(scores).set_pred_label(scores.argmax()[None])
        return data_samples


def streams_of(recognizer: nn.Module) -> dict[str, Any]:
    if isinstance(recognizer, TwoStreamRecognizer):
        return dict(rgb=recognizer.rgb, flow=recognizer.flow)
    return dict(rgb=recognizer)


def predict_clips(recognizer: nn.Module, clips: dict[str, Tensor]) -> tuple[Tensor, dict]:
    """One video's class scores, and each stream's features and logits.

    Videos go through one at a time, so that no result depends on what else is in a batch.
    """
    streams = streams_of(recognizer)
    outputs = {name: _run_in_parts(stream, clips[name][None]) for name, stream in streams.items()}
    logits = sum(logits for _, logits in outputs.values())
    return class_scores(streams['rgb'].cls_head, logits)[0], outputs  # type: ignore[arg-type]


def _run_in_parts(recognizer: Any, clips: Tensor) -> tuple[Tensor, Tensor]:
    """A model of single frames may be given all of a video's, so it takes them in parts."""
    if not isinstance(recognizer.cls_head, OutlierHead):
        return run_recognizer(recognizer, clips)
    parts = clips.split(_FRAMES_PER_PASS, dim=2)
    features, logits = zip(*(run_recognizer(recognizer, part) for part in parts), strict=True)
    weighted = [part.shape[2] * mean for part, mean in zip(parts, features, strict=True)]
    return torch.stack(weighted).sum(0) / clips.shape[2], torch.cat(logits, 1)
