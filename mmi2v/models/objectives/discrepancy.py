"""Objectives that shrink a distance between the domains' statistics: MMD, JAN and MSTN."""

import torch
import torch.nn.functional as F
from mmaction.registry import MODELS
from torch import Tensor

from .alignment import AlignmentObjective, ramp
from .base import Iteration, Sizes

_SCORE_BANDWIDTH = 1.68


@MODELS.register_module()
class MMDObjective(AlignmentObjective):
    """Multi-kernel MMD (Long et al., 2015): five Gaussians around the mean squared distance."""

    def forward(self, step: Iteration) -> dict[str, Tensor]:
        source = step[self.source].features
        kernels = _five_kernels(torch.cat([source, step[self.target].features]))
        return dict(loss=_mean_discrepancy(kernels.mean(0), len(source)))


@MODELS.register_module()
class JANObjective(AlignmentObjective):
    """JAN (Long et al., 2017): the MMD between the joint laws of features and class scores.

    The kernel is the sum of MMD's five on the features, times one Gaussian on the scores.
    """

    def forward(self, step: Iteration) -> dict[str, Tensor]:
        source = step[self.source]
        target = step[self.target]
        on_features = _five_kernels(torch.cat([source.features, target.features])).sum(0)
        scores = torch.cat([source.logits, target.logits]).softmax(1)
        on_scores = (-_squared_distances(scores) / _SCORE_BANDWIDTH).exp()
        return dict(loss=_mean_discrepancy(on_features * on_scores, len(source.features)))


def _squared_distances(rows: Tensor) -> Tensor:
    rows = rows - rows.mean(0)  # less cancels in the sum below
    squares = rows.square().sum(1)
    return (squares[:, None] + squares - 2 * rows @ rows.T).clamp_min(0)


def _five_kernels(rows: Tensor) -> Tensor:
    """``(5, N, N)`` Gaussians, from a quarter to four times the mean squared distance wide."""
    distances = _squared_distances(rows)
    pairs = len(rows) * (len(rows) - 1)
    bandwidth = (distances.detach().sum() / pairs).clamp_min(1e-12)
    return torch.stack([(-distances / (bandwidth * 2**power)).exp() for power in range(-2, 3)])


def _mean_discrepancy(kernel: Tensor, sources: int) -> Tensor:
    """The squared MMD between a kernel matrix's first ``sources`` samples and the rest."""
    within = kernel[:sources, :sources].mean() + kernel[sources:, sources:].mean()
    return within - 2 * kernel[:sources, sources:].mean()


@MODELS.register_module()
class MSTNObjective(AlignmentObjective):
    """MSTN's semantic loss (Xie et al., 2018): each class's two moving centroids are aligned.

    The method is this beside ``DANNObjective``. The target's classes are the head's guesses.
    """

    momentum = 0.7
    centroids: Tensor
    seen: Tensor

    def build(self, sizes: Sizes) -> None:
        self.labelled = (self.source,)
        self.classes = sizes.classes
        self.register_buffer('centroids', torch.zeros(2, sizes.classes, sizes.features))
        self.register_buffer('seen', torch.zeros(2, sizes.classes, 1, dtype=torch.bool))

    def forward(self, step: Iteration) -> dict[str, Tensor]:
        guesses = step[self.target].logits[:, : self.classes].argmax(1)
        source = self._move(0, step[self.source].features, step.labels(self.source))
        target = self._move(1, step[self.target].features, guesses)
        gaps = (source - target).square() * self.seen.all(0)
        return dict(loss=ramp(step.progress) * gaps.mean())

    def _move(self, domain: int, features: Tensor, labels: Tensor) -> Tensor:
        """Move a domain's centroids towards the batch's, and return them with gradient."""
        members = F.one_hot(labels, self.classes).T.to(features.dtype)  # (C, B)
        counts = members.sum(1, keepdim=True)
        old = self.centroids[domain].clone()
        kept = self.momentum * self.seen[domain]
        moved = kept * old + (1 - kept) * (members @ features) / counts.clamp_min(1)
        updated = (counts > 0) & moved.isfinite().all(1, keepdim=True)
        centroids = torch.where(updated, moved, old)
        self.centroids[domain] = centroids.detach()
        self.seen[domain] |= updated
        return centroids
