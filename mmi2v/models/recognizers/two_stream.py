"""A recognizer of two streams, and the labelling of one video by one stream or two."""

from typing import NamedTuple

import torch
from mmaction.models.recognizers import BaseRecognizer
from mmaction.registry import MODELS
from mmaction.utils import SampleList
from mmengine.model import BaseModel
from torch import Tensor, nn

from ...structures.batch import Clips
from ..heads.kinds import FramewiseHead
from .passes import class_scores, run_recognizer

_FRAMES_PER_PASS = 64


class StreamOutput(NamedTuple):
    """One stream's ``(D,)`` features and ``(R, K)`` logits for a video."""

    features: Tensor
    logits: Tensor


@MODELS.register_module()
class TwoStreamRecognizer(BaseModel):
    """An RGB and a flow recognizer, whose logits are summed."""

    def __init__(self, rgb: dict | nn.Module, flow: dict | nn.Module) -> None:
        super().__init__()
        self.rgb = MODELS.build(rgb) if isinstance(rgb, dict) else rgb
        self.flow = MODELS.build(flow) if isinstance(flow, dict) else flow

    def forward(
        self, inputs: dict[str, list[Tensor]], data_samples: SampleList, mode: str = 'predict'
    ) -> SampleList:
        """For ``inference_recognizer``. ``inputs`` is what ``PackStreams`` gives."""
        for position, sample in enumerate(data_samples):
            clips = {stream: batch[position] for stream, batch in inputs.items()}
            scores = predict_clips(self, clips)[0]
            sample.set_pred_score(scores).set_pred_label(scores.argmax()[None])
        return data_samples


def streams_of(recognizer: nn.Module) -> dict[str, BaseRecognizer]:
    if isinstance(recognizer, TwoStreamRecognizer):
        return dict(rgb=recognizer.rgb, flow=recognizer.flow)
    return dict(rgb=recognizer)


def predict_clips(recognizer: nn.Module, clips: Clips) -> tuple[Tensor, dict[str, StreamOutput]]:
    """One video's class scores, and each stream's output.

    Videos go through one at a time, so that no result depends on what else is in a batch.
    """
    streams = streams_of(recognizer)
    outputs = {name: _run_in_parts(stream, clips[name][None]) for name, stream in streams.items()}
    logits = torch.stack([output.logits for output in outputs.values()]).sum(0, keepdim=True)
    return class_scores(streams['rgb'].cls_head, logits)[0], outputs


def _run_in_parts(recognizer: BaseRecognizer, clips: Tensor) -> StreamOutput:
    """A model of single frames may be given all of a video's, so it takes them in parts."""
    if not isinstance(recognizer.cls_head, FramewiseHead):
        done = run_recognizer(recognizer, clips)
        return StreamOutput(done.features[0], done.logits[0])
    sums = []
    logits = []
    for part in clips.split(_FRAMES_PER_PASS, dim=2):
        done = run_recognizer(recognizer, part)
        sums.append(part.shape[2] * done.features[0])
        logits.append(done.logits[0])
    return StreamOutput(torch.stack(sums).sum(0) / clips.shape[2], torch.cat(logits))
