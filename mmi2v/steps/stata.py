from dataclasses import dataclass

import torch
import torch.nn.functional as F
from mmaction.registry import TASK_UTILS
from torch import Tensor

from .transduction import (
    ROUNDS,
    Transduction,
    affinities,
    assign,
    name_log_probabilities,
    squared_deviations,
)


@TASK_UTILS.register_module()
@dataclass(eq=False)
class StatA(Transduction):
    """Zanella et al., "Realistic Test-Time Adaptation of Vision-Language Models", 2025.

    Each class has its own diagonal covariance, and stays near a Gaussian around its name until it
    has videos, so classes may be absent. As in the authors' solver, the likelihood has no term
    for the covariance's determinant.

    Attributes:
        alpha: How many videos that statistical anchor counts as.
    """

    alpha: float = 1.0

    def solve(self, embeddings: Tensor, names: Tensor) -> Tensor:
        prior = name_log_probabilities(embeddings, names)
        links = affinities(embeddings)
        anchor = squared_deviations(embeddings, prior.exp(), names).sum(0) / len(embeddings)
        assigned = assign(embeddings, names, anchor, prior, links, prior)
        for _ in range(ROUNDS):
            shares = assigned.exp()
            counts = torch.bincount(assigned.argmax(1), minlength=len(names))[:, None]
            beta = counts / (counts + self.alpha + 1e-12)
            observed = F.normalize(shares.T @ embeddings, dim=1)
            means = F.normalize(beta * observed + (1 - beta) * names, dim=1)
            sizes = shares.sum(0)[:, None].clamp_min(1e-12)
            spread = squared_deviations(embeddings, shares, means) / sizes
            variances = beta * spread + (1 - beta) * (anchor + (names - means).square())
            assigned = assign(embeddings, means, variances, prior, links, assigned)
        return assigned
