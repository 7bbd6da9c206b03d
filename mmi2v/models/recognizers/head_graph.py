"""The default recipe's neck and head as a graph, which gives the same digits wherever it runs."""

import copy

import torch
from torch import Tensor, nn

from ...acceleration.tracing import traced
from ...labelling.graph import Graph
from ..backbones.frozen_frames import FrozenFrames
from ..heads import NeighbourHead
from ..necks import CueBlendNeck


class _AfterEncoding(nn.Module):
    """``(T, D)`` steps to the classes' probabilities, the neck's features and the logits."""

    def __init__(self, neck: CueBlendNeck, head: NeighbourHead) -> None:
        super().__init__()
        self.neck = neck
        self.head = head

    def forward(self, steps: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        features, _ = self.neck(steps.T[None, :, :, None, None])
        logits = self.head(features)
        return self.head.class_scores(logits[:, None])[0], features.flatten(), logits[0]


def has_graphs(recognizer: nn.Module) -> bool:
    """Whether it is made of just the parts that are known to trace, with an 8-bit encoder."""
    parts = dict(recognizer.named_children())
    kinds = [type(parts.get(name)) for name in ('backbone', 'neck', 'cls_head')]
    return kinds == [FrozenFrames, CueBlendNeck, NeighbourHead] and bool(parts['backbone'].int8)


def head_graph(recognizer: nn.Module, steps: int) -> Graph:
    backbone, neck, head = map(recognizer.get_submodule, ('backbone', 'neck', 'cls_head'))
    assert isinstance(backbone, FrozenFrames)
    assert isinstance(neck, CueBlendNeck) and isinstance(head, NeighbourHead)
    model = copy.deepcopy(_AfterEncoding(neck, head)).cpu()
    example = dict(steps=torch.ones(steps, backbone.out_channels))
    return Graph(traced(model, example, ['scores', 'features', 'logits']))
