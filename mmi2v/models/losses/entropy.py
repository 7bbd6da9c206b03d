"""The entropy of a classifier's predictions."""

import torch
from torch import Tensor


def entropy(logits: Tensor) -> Tensor:
    """The entropy of the softmax over the last axis, in nats."""
    log_scores = logits.log_softmax(-1)
    return -(log_scores.exp() * log_scores).sum(-1)


def binary_entropy(logits: Tensor) -> Tensor:
    """The entropy of each logit's sigmoid, in nats."""
    return entropy(torch.stack([logits, torch.zeros_like(logits)], -1))
