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

_SEEDS_PER_CLASS = 8


@TASK_UTILS.register_module()
class TransCLIP(Transduction):
    """Zanella, Gérin and Ben Ayed, "Boosting Vision-Language Models with Transduction", 2024.

    The classes share a diagonal covariance. Each mean starts from the eight videos that its name
    is surest of, so the method expects every class to be present.
    """

    def solve(self, embeddings: Tensor, names: Tensor) -> Tensor:
        prior = name_log_probabilities(embeddings, names)
        links = affinities(embeddings)
        surest = prior.topk(min(_SEEDS_PER_CLASS, len(prior)), dim=0)
        seeds = torch.zeros_like(prior).scatter_(0, surest.indices, surest.values.softmax(0))
        means = F.normalize(seeds.T @ embeddings, dim=1)
        variances = torch.tensor(1 / embeddings.shape[1])
        assigned = assign(embeddings, means, variances, prior, links, prior)
        for _ in range(ROUNDS):
            shares = assigned.exp()
            means = F.normalize(shares.T @ embeddings, dim=1)
            variances = squared_deviations(embeddings, shares, means).sum(0) / len(embeddings)
            assigned = assign(embeddings, means, variances, prior, links, assigned)
        return assigned
