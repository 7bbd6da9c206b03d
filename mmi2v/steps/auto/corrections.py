"""What a person's labels change in the anchors' logits."""

from typing import NamedTuple

import torch
import torch.nn.functional as F
from torch import Tensor

_LINEAR_VARIANCE = 10.0  # of the prior on each weight's change
_WRONG_LABEL_ODDS = 0.01  # low, since the labels that teach most are those that surprise
_MARGIN = 3.0  # the lead that a label gets where the classifier still disagrees with it
_CLOSENESS_POWER = 8
_LOCAL_NOISE = 0.1


class Correction(NamedTuple):
    """The result of learning from ``G`` labels.

    Attributes:
        weights: The ``(K, D)`` change to the linear classifier.
        logits: The anchors' corrected ``(M, K)``.
        unaided: About what the ``(G, K)`` logits of each would be without its own label.
    """

    weights: Tensor
    logits: Tensor
    unaided: Tensor


def learn_from_labels(
    features: Tensor, logits: Tensor, rows: Tensor, labels: Tensor, bias_variance: float
) -> Correction:
    """Correct ``(M, K)`` logits by the labels of some ``rows``.

    A label counts by the chance that it is right, given the other labels and the logits. First
    the linear classifier learns, beside a bias that is then dropped. With a large
    ``bias_variance`` it so learns what tells the labelled classes apart, but not how often each
    was labelled, and labels for one class alone don't move it. Then each label that it still
    contradicts is imposed on the videos that are most like that one.
    """
    wanted = F.one_hot(labels, logits.shape[1]).float()
    linear = _LINEAR_VARIANCE * features[rows] @ features[rows].T
    kernel = linear + bias_variance
    coefficients = _kernel_logistic_fit(logits[rows], wanted, kernel, torch.ones(len(rows), 1))
    by_others = linear @ coefficients - linear.diag()[:, None] * coefficients
    unaided = logits[rows] + by_others
    expected = ((unaided + bias_variance * coefficients.sum(0)).softmax(1) * wanted).sum(1, True)
    is_right = expected / (expected + _WRONG_LABEL_ODDS / logits.shape[1])
    coefficients = _kernel_logistic_fit(logits[rows], wanted, kernel, is_right)
    weights = _LINEAR_VARIANCE * coefficients.T @ features[rows]
    logits = logits + features @ weights.T

    deficits = logits[rows].amax(1, keepdim=True) - logits[rows]
    pushes = is_right * wanted * (deficits > 0) * (deficits + _MARGIN)
    points = F.normalize(features, dim=1)
    closeness = (points @ points[rows].T) ** _CLOSENESS_POWER
    local = torch.linalg.solve(closeness[rows] + _LOCAL_NOISE * torch.eye(len(rows)), pushes)
    return Correction(weights, logits + closeness @ local, unaided)


def _kernel_logistic_fit(logits: Tensor, wanted: Tensor, kernel: Tensor, counts: Tensor) -> Tensor:
    """Coefficients of the likeliest change to some logits, ``kernel @ coefficients``.

    The change has a Gaussian prior whose covariance is the kernel. ``counts`` are at most 1.
    """
    # The softmax's curvature is at most a half, so a step by this bound always gains.
    step = torch.linalg.inv(torch.eye(len(kernel)) + kernel.double() / 2).float()
    coefficients = torch.zeros_like(logits)
    for _ in range(100):
        errors = wanted - (logits + kernel @ coefficients).softmax(1)
        coefficients += step @ (counts * errors - coefficients)
    return coefficients
