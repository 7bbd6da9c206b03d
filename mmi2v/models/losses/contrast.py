"""Losses that pull features to their positives, with and without negatives."""

import torch
import torch.nn.functional as F
from torch import Tensor


def negative_cosine(anchors: Tensor, targets: Tensor) -> Tensor:
    """Mean ``D`` (DIRP Eq. 3) over the last axis, with no gradient into ``targets``."""
    return -F.cosine_similarity(anchors, targets.detach(), dim=-1).mean()


def info_nce(
    anchors: Tensor, positives: Tensor, others: Tensor, is_negative: Tensor, temperature: float
) -> Tensor:
    """InfoNCE for each anchor, averaged over its positives. Only anchors get gradient.

    Args:
        anchors: ``(B, D)``.
        positives: ``(B, P, D)``.
        others: ``(M, D)``, of which ``is_negative`` ``(B, M)`` picks each anchor's negatives.
    """
    anchors = F.normalize(anchors, dim=1) / temperature
    pulls = (anchors[:, None] * F.normalize(positives.detach(), dim=2)).sum(2)
    pushes = anchors @ F.normalize(others.detach(), dim=1).T
    pushes = pushes.masked_fill(~is_negative, torch.finfo(pushes.dtype).min)
    return (torch.logaddexp(pulls, pushes.logsumexp(1, keepdim=True)) - pulls).mean(1)


def supervised_contrast(vectors: Tensor, groups: Tensor, temperature: float) -> Tensor:
    """The contrastive loss in which a row's positives are all other rows of its group.

    Args:
        vectors: ``(M, D)``, compared by their dot products. With no rows, the loss is 0.
        groups: ``(M,)``. Each group has two rows or more.
    """
    itself = torch.eye(len(vectors), dtype=torch.bool, device=vectors.device)
    similarities = vectors @ vectors.T / temperature
    log_total = similarities.masked_fill(itself, -torch.inf).logsumexp(1)
    positives = (groups[:, None] == groups) & ~itself
    pull = (similarities * positives).sum(1) / positives.sum(1)
    return (log_total - pull).sum() / max(len(vectors), 1)
