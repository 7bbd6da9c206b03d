"""The network of TA3N (Chen et al., ICCV 2019)."""

import itertools
import math
from typing import NamedTuple

import torch
import torch.nn.functional as F
from mmaction.models.heads import BaseHead
from mmaction.registry import MODELS
from torch import Tensor, nn

from ...errors import InputError
from ..layers import pool_space, reverse_gradient, two_layers
from ..losses.entropy import binary_entropy

FRAME_WIDTH = 512
VIDEO_WIDTH = 256
_TUPLES_PER_SCALE = 3


class Levels(NamedTuple):
    """What a ``RelationHead`` makes of a batch on the way to its logits.

    Attributes:
        frames: ``(N, segments, FRAME_WIDTH)``.
        relation_domains: ``(N, segments - 1)``, each scale's logit for "this is the source".
        video: ``(N, VIDEO_WIDTH)``.
    """

    frames: Tensor
    relation_domains: Tensor
    video: Tensor
    logits: Tensor


@MODELS.register_module()
class RelationHead(BaseHead):
    """A classifier on the relations among 2 to ``segments`` moments, with domain attention.

    A scale counts for more where its own discriminator is sure of the domain. So those
    discriminators belong to the model, and ``TA3NObjective`` trains them.

    Args:
        segments: How many moments the features are pooled to.
        reversal: The factor on the reversed gradient from the scales' discriminators.
    """

    def __init__(
        self,
        num_classes: int,
        in_channels: int,
        segments: int = 5,
        reversal: float = 0.75,
        dropout_ratio: float = 0.5,
        **kwargs: object,
    ) -> None:
        super().__init__(num_classes, in_channels, **kwargs)
        if segments < 2:
            raise InputError(f'RelationHead needs 2 segments or more, not {segments}.')
        self.segments = segments
        self.reversal = reversal
        self.dropout = nn.Dropout(dropout_ratio)
        self.shared = nn.Linear(in_channels, FRAME_WIDTH)
        self.scales = nn.ModuleList(_Scale(size, segments) for size in range(2, segments + 1))
        self.fc_cls = nn.Linear(VIDEO_WIDTH, num_classes)

    def forward(self, x: Tensor, **kwargs: object) -> Tensor:
        """``(N, D, T, H, W)`` to ``(N, C)``."""
        return self.levels(pool_space(x)).logits

    def levels(self, over_time: Tensor) -> Levels:
        """``over_time`` is ``(N, T, D)``."""
        moments = F.adaptive_avg_pool1d(over_time.transpose(1, 2), self.segments).transpose(1, 2)
        frames = self.dropout(self.shared(moments).relu())
        outputs = [scale(frames, self.reversal) for scale in self.scales]
        relations = torch.stack([relation for relation, _ in outputs], 1)  # (N, scales, D)
        domains = torch.cat([domain for _, domain in outputs], 1)  # (N, scales)
        attention = 1 - binary_entropy(domains)
        video = self.dropout(((1 + attention[..., None]) * relations).sum(1))
        return Levels(frames, domains, video, self.fc_cls(video))


class _Scale(nn.Module):
    """The relation among ``size`` moments, summed over a few evenly chosen tuples of them."""

    tuples: Tensor

    def __init__(self, size: int, segments: int) -> None:
        super().__init__()
        tuples = list(itertools.combinations(range(segments), size))
        count = min(_TUPLES_PER_SCALE, len(tuples))
        chosen = [tuples[math.ceil(rank * len(tuples) / count)] for rank in range(count)]
        self.register_buffer('tuples', torch.tensor(chosen), persistent=False)
        self.relate = nn.Linear(size * FRAME_WIDTH, VIDEO_WIDTH)
        self.discriminator = two_layers(VIDEO_WIDTH, VIDEO_WIDTH, 1)

    def forward(self, frames: Tensor, reversal: float) -> tuple[Tensor, Tensor]:
        relation = self.relate(frames[:, self.tuples].flatten(2)).relu().sum(1)
        return relation, self.discriminator(reverse_gradient(relation, reversal))
