import torch
import torch.nn.functional as F
from mmaction.models.losses import BaseWeightedLoss
from mmaction.registry import MODELS
from torch import Tensor

_TINY = 1e-12
_GRAM_ROWS = 1024


@MODELS.register_module()
class GaussianCrossPositiveLoss(BaseWeightedLoss):
    """A loss that pulls source features to a Gaussian fitted to their class in the target bank.

    DIRP Eq. 12: ``D(z, mu_y) - alpha / 2 * z' Sigma_y z``, with ``D`` minus the cosine, and ``z``
    and the bank scaled to unit length. ``Sigma`` is never built: ``z' Sigma z`` is the variance of
    ``z . f`` over the class's bank rows ``f``. A class that the bank lacks adds 0 to the mean.

    Args:
        positives: Draw this many positives from ``N(mu, alpha * Sigma)`` (Eq. 6) instead.
        normalize_covariance: Divide each ``Sigma`` by its Frobenius norm.
    """

    def __init__(
        self,
        positives: int | None = None,
        normalize_covariance: bool = False,
        loss_weight: float = 1.0,
    ) -> None:
        super().__init__(loss_weight)
        if positives is not None and positives < 1:
            raise ValueError(f'positives must be 1 or more, not {positives}.')
        self.positives = positives
        self.normalize_covariance = normalize_covariance

    def _forward(
        self,
        features: Tensor,
        labels: Tensor,
        bank_features: Tensor,
        bank_labels: Tensor,
        alpha: float,
    ) -> Tensor:
        """``features`` is ``(B, D)`` and ``bank_features`` ``(N, D)``, each with its labels."""
        pull, covariance = self.terms(features, labels, bank_features, bank_labels, alpha)
        return pull + covariance

    def terms(
        self,
        features: Tensor,
        labels: Tensor,
        bank_features: Tensor,
        bank_labels: Tensor,
        alpha: float,
    ) -> tuple[Tensor, Tensor]:
        """The unweighted loss in two parts: the pull to the mean, and the covariance's share."""
        bank = bank_features.detach()
        z = F.normalize(features, dim=1)
        # Lengths go into the (B, N) factors, so the bank itself is never copied.
        shrink = 1 / bank.norm(dim=1).clamp_min(_TINY)
        members = (labels[:, None] == bank_labels).to(z.dtype)
        shares = members / members.sum(1, keepdim=True).clamp_min(1)
        means = (shares * shrink) @ bank
        pull = -(z * F.normalize(means, dim=1)).sum(1).mean()
        if self.normalize_covariance:
            norms = _covariance_norms(labels, bank, bank_labels)
            scale = torch.where(norms > 1e-6, alpha / norms, 0)  # equal rows have no spread
        else:
            scale = z.new_full((len(z),), alpha)

        if self.positives is None:
            spread = (z @ bank.T) * shrink - (z * means).sum(1, keepdim=True)
            return pull, -(scale / 2 * (shares * spread**2).sum(1)).mean()

        # A sum of the centred rows with N(0, 1 / n) weights has exactly their covariance.
        noise = torch.randn(len(z), self.positives, len(bank), device=z.device, dtype=z.dtype)
        noise = noise * (shares * scale[:, None]).sqrt()[:, None]
        drawn = (noise * shrink) @ bank + (1 - noise.sum(2, keepdim=True)) * means[:, None]
        return pull, -(z[:, None] * F.normalize(drawn, dim=2)).sum(2).mean() - pull


def _covariance_norms(labels: Tensor, bank: Tensor, bank_labels: Tensor) -> Tensor:
    """``||Sigma_y||_F`` for each label. The rows' Gram matrix has the same norm."""
    norms = bank.new_zeros(len(labels))
    for label in labels.unique():
        rows = F.normalize(bank[bank_labels == label], dim=1)
        if len(rows):
            rows = rows - rows.mean(0)
            squares = [(part @ rows.T).square().sum() for part in rows.split(_GRAM_ROWS)]
            norms[labels == label] = torch.stack(squares).sum().sqrt() / len(rows)
    return norms
