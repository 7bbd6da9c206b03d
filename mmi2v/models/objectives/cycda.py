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

    Both photos are drawn from a memory of the source's latest features, which has no gradient.

    Args:
        memory: How many source features are remembered.
    """

    written: Tensor

    def __init__(
        self,
        source: str = 'source',
        target: str = 'target',
        temperature: float = 0.05,
        memory: int = 8192,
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
        self.register_buffer('written', torch.tensor(0))

    def forward(self, step: Iteration) -> dict[str, Tensor]:
        self._remember(step[self.source].features, step.labels(self.source))
        anchors = step[self.target].features
        same_class = step.labels(self.target)[:, None] == self.memory.labels  # (B, memory)
        positives, has_positive = self._draw(same_class)
        negatives, has_negative = self._draw(~same_class)
        lead = F.cosine_similarity(anchors, positives) - F.cosine_similarity(anchors, negatives)
        counted = has_positive & has_negative
        losses = F.softplus(-lead / self.temperature) * counted
        return dict(loss=losses.sum() / counted.sum().clamp_min(1))

    def _remember(self, features: Tensor, labels: Tensor) -> None:
        slots = (self.written + torch.arange(len(labels), device=labels.device)) % self.size
        self.memory.write(slots, features, labels)
        self.written += len(labels)

    def _draw(self, allowed: Tensor) -> tuple[Tensor, Tensor]:
        """One of the remembered features that each row allows, and whether there was any."""
        allowed = allowed & self.memory.written
        chances = torch.rand(allowed.shape, device=allowed.device).masked_fill(~allowed, -1)
        return self.memory.features[chances.argmax(1)], allowed.any(1)
