"""The classic methods that the papers compare with, each on pooled features."""

import math
from typing import Any

import torch
import torch.nn.functional as F
from mmaction.registry import MODELS
from torch import Tensor, nn

from .base import Iteration, Objective, Sizes


class _ReverseGradient(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, x: Tensor, strength: float) -> Tensor:
        ctx.strength = strength
        return x.view_as(x)

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor, None]:  # type: ignore[override]
        return -ctx.strength * gradient, None


def _ramp(step: Iteration) -> float:
    """DANN's schedule from 0 to 1, which mutes alignment while the features are still poor."""
    return 2 / (1 + math.exp(-10 * step.progress)) - 1


def _mlp(width: int, hidden: int, outputs: int) -> nn.Module:
    return nn.Sequential(nn.Linear(width, hidden), nn.ReLU(), nn.Linear(hidden, outputs))


class _Alignment(Objective):
    def __init__(
        self, source: str = 'source', target: str = 'target', loss_weight: float = 1.0
    ) -> None:
        super().__init__(loss_weight)
        self.source, self.target = self.reads = (source, target)


@MODELS.register_module()
class AdaBNObjective(Objective):
    """AdaBN (Li et al., 2018): no loss, but BatchNorm keeps the target's statistics for testing.

    Args:
        exclusive: ``False`` lets both domains move the statistics. That is the control for any
            method which passes target batches through the network.
    """

    def __init__(self, branch: str = 'target', exclusive: bool = True) -> None:
        super().__init__()
        self.observes = (branch,)
        self.owns_statistics = branch if exclusive else None

    def forward(self, step: Iteration) -> dict[str, Tensor]:
        return {}


@MODELS.register_module()
class DANNObjective(_Alignment):
    """DANN (Ganin et al., 2016): features are trained to fool a domain discriminator."""

    def build(self, sizes: Sizes) -> None:
        self.discriminator = _mlp(sizes.features, 256, 1)

    def forward(self, step: Iteration) -> dict[str, Tensor]:
        source, target = (
            self.discriminator(_ReverseGradient.apply(step[name].features, _ramp(step)))
            for name in self.reads
        )
        loss = (F.softplus(-source).mean() + F.softplus(target).mean()) / 2
        told_apart = ((source > 0).float().mean() + (target < 0).float().mean()) / 2
        return dict(loss=loss, told_apart=told_apart)


@MODELS.register_module()
class MMDObjective(_Alignment):
    """Multi-kernel MMD (Long et al., 2015): five Gaussians around the mean squared distance."""

    def forward(self, step: Iteration) -> dict[str, Tensor]:
        source, target = step[self.source].features, step[self.target].features
        both = torch.cat([source, target])
        both = both - both.mean(0)
        squares = both.square().sum(1)
        distances = (squares[:, None] + squares - 2 * both @ both.T).clamp_min(0)
        width = (distances.detach().sum() / (len(both) * (len(both) - 1))).clamp_min(1e-12)
        kernel = torch.stack([(-distances / (width * 2**n)).exp() for n in range(-2, 3)]).mean(0)
        n = len(source)
        return dict(loss=kernel[:n, :n].mean() + kernel[n:, n:].mean() - 2 * kernel[:n, n:].mean())


@MODELS.register_module()
class MCDObjective(_Alignment):
    """MCD (Saito et al., 2018), in its one-step form with a reversed gradient.

    Two classifiers fit the source and disagree on the target. The features make them agree.
    """

    def build(self, sizes: Sizes) -> None:
        self.labelled = (self.source,)
        self.classifiers = nn.ModuleList(_mlp(sizes.features, 256, sizes.classes) for _ in range(2))

    def forward(self, step: Iteration) -> dict[str, Tensor]:
        source, labels = step[self.source].features, step.labels(self.source)
        fit = torch.stack([F.cross_entropy(head(source), labels) for head in self.classifiers])
        target = _ReverseGradient.apply(step[self.target].features, 1.0)
        first, second = (head(target).softmax(1) for head in self.classifiers)
        discrepancy = (first - second).abs().mean()
        return dict(loss=fit.mean() - discrepancy, discrepancy=discrepancy)


@MODELS.register_module()
class MSTNObjective(_Alignment):
    """MSTN's semantic loss (Xie et al., 2018): each class's two moving centroids are aligned.

    The method is this beside ``DANNObjective``. The target's classes are the head's guesses.
    """

    momentum = 0.7
    centroids: Tensor
    seen: Tensor

    def build(self, sizes: Sizes) -> None:
        self.labelled = (self.source,)
        self.register_buffer('centroids', torch.zeros(2, sizes.classes, sizes.features))
        self.register_buffer('seen', torch.zeros(2, sizes.classes, 1, dtype=torch.bool))

    def forward(self, step: Iteration) -> dict[str, Tensor]:
        guesses = step[self.target].logits[:, : self.seen.shape[1]].argmax(1)
        source = self._move(0, step[self.source].features, step.labels(self.source))
        target = self._move(1, step[self.target].features, guesses)
        return dict(loss=_ramp(step) * ((source - target).square() * self.seen.all(0)).mean())

    def _move(self, domain: int, features: Tensor, labels: Tensor) -> Tensor:
        members = F.one_hot(labels, self.seen.shape[1]).T.to(features.dtype)
        counts, old = members.sum(1, keepdim=True), self.centroids[domain].clone()
        kept = self.momentum * self.seen[domain]
        moved = kept * old + (1 - kept) * (members @ features) / counts.clamp_min(1)
        updated = (counts > 0) & moved.isfinite().all(1, keepdim=True)
        centroids = torch.where(updated, moved, old)
        self.centroids[domain] = centroids.detach()
        self.seen[domain] |= updated
        return centroids
