"""What the objectives that align two domains share."""

import math

import torch.nn.functional as F
from torch import Tensor

from .base import Objective


class AlignmentObjective(Objective):
    """An objective that sends gradient into a source and a target branch."""

    def __init__(
        self, source: str = 'source', target: str = 'target', loss_weight: float = 1.0
    ) -> None:
        super().__init__(loss_weight)
        self.source = source
        self.target = target
        self.reads = (source, target)


def ramp(progress: float) -> float:
    """DANN's schedule from 0 to 1, which mutes alignment while the features are still poor."""
    return 2 / (1 + math.exp(-10 * progress)) - 1


def separation_loss(positive: Tensor, negative: Tensor) -> Tensor:
    """The binary cross-entropy of two sets of logits, in which each set counts for half."""
    return (F.softplus(-positive).mean() + F.softplus(negative).mean()) / 2


def separated_share(positive: Tensor, negative: Tensor) -> Tensor:
    """The accuracy that goes with :func:`separation_loss`."""
    return ((positive > 0).float().mean() + (negative < 0).float().mean()) / 2
