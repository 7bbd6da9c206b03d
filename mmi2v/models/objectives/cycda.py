"""The class-aware alignment of CycDA (Lin et al., ECCV 2022)."""

import torch
import torch.nn.functional as F
from mmaction.registry import MODELS
from torch import Tensor

from ..memory_bank import MemoryBank
from .base import Iteration, Objective, Sizes


@MODELS.register_module()
class SourceContrastObjective(Objective):
    """A loss that brings a target frame nearer to a photo of its pseudo-class than to another.

    Both photos are drawn from a memory of each one's latest feature, which has no gradient.

    Args:
        memory: How many photos are remembered. In a larger source, some share a place.
    """

    def __init__(
        self,
        source: str = 'source',
        target: str = 'target',
        temperature: float = 0.05,
        memory: int = 32768,
        loss_weight: float = 1.0,
    ) -> None:
        super().__init__(loss_weight)
        self.source = source
        self.target = target
        self.reads = (target,)
        self.observes = (source,)
        self.labelled = (source, target)
        self.temperature = temperature
        self.size = memory

    def build(self, sizes: Sizes) -> None:
        self.memory = MemoryBank(self.size, sizes.features)

    def forward(self, step: Iteration) -> dict[str, Tensor]:
        source = step[self.source]
        self.memory.write(source.indices % self.size, source.features, step.labels(self.source))
        anchors = step[self.target].features
        same_class = step.labels(self.target)[:, None] == self.memory.labels  # (B, memory)
        positives, has_positive = self._draw(same_class)
        negatives, has_negative = self._draw(~same_class)
        lead = F.cosine_similarity(anchors, positives) - F.cosine_similarity(anchors, negatives)
        counted = has_positive & has_negative
        losses = F.softplus(-lead / self.temperature) * counted
        return dict(loss=losses.sum() / counted.sum().clamp_min(1))

    def _draw(self, allowed: Tensor) -> tuple[Tensor, Tensor]:
        """One of the remembered features that each row allows, and whether there was any."""
        ranks = (allowed & self.memory.written).cumsum(1)
        counts = ranks[:, -1]
        drawn = (torch.rand(len(counts), device=counts.device) * counts).long()
        slots = torch.searchsorted(ranks, drawn[:, None], right=True)[:, 0] % self.size
        return self.memory.features[slots], counts > 0
