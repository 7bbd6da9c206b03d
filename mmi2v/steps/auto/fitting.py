"""Small estimators that several steps use."""

from collections.abc import Callable

import torch
from torch import Tensor


def class_means(rows: Tensor, labels: Tensor, classes: int) -> tuple[Tensor, Tensor]:
    """``(C, D)`` means, which are zero for a class with no rows, and ``(C,)`` counts."""
    counts = torch.bincount(labels, minlength=classes).float()
    sums = torch.zeros(classes, rows.shape[1]).index_add_(0, labels, rows)
    return sums / counts.clamp_min(1)[:, None], counts


def class_contrasts(
    rows: Tensor, labels: Tensor, classes: int, elsewhere: Tensor
) -> tuple[Tensor, Tensor, Tensor]:
    """Each class's mean less the mean of all classes, that centre, and the counts.

    A class with no rows has no contrast, and is taken to lie at ``elsewhere``.
    """
    means, counts = class_means(rows, labels, classes)
    has_rows = counts[:, None] > 0
    centre = torch.where(has_rows, means, elsewhere).mean(0)
    return (means - centre) * has_rows, centre, counts


def weighted_mean(rows: Tensor, weights: Tensor, prior_rows: float = 0) -> Tensor:
    """The mean over the first axis, as if there were ``prior_rows`` more that are zero."""
    return weights.to(rows) @ rows / (weights.sum() + prior_rows).clamp_min(1e-6)


def evenly_chosen(rows: Tensor, most: int) -> Tensor:
    """At most so many of the rows, always the same and in their order."""
    order = torch.randperm(len(rows), generator=torch.Generator().manual_seed(0))
    return rows[order[:most].sort().values]


def minimise(loss: Callable[[Tensor], Tensor], start: Tensor) -> Tensor:
    """The minimum of a smooth function of a few numbers."""
    values = start.clone().requires_grad_()
    optimizer = torch.optim.LBFGS([values], max_iter=50, line_search_fn='strong_wolfe')

    def evaluate() -> Tensor:
        optimizer.zero_grad()
        value = loss(values)
        value.backward()
        return value

    optimizer.step(evaluate)
    return values.detach()
