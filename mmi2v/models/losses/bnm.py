import torch
from mmaction.models.losses import BaseWeightedLoss
from mmaction.registry import MODELS
from torch import Tensor


@MODELS.register_module()
class BNMLoss(BaseWeightedLoss):
    """Batch nuclear-norm maximisation (OMRS Eq. 2): ``-||softmax(logits)||_* / B``."""

    def _forward(self, logits: Tensor) -> Tensor:
        """``logits`` is ``(B, K)``."""
        with torch.autocast(logits.device.type, enabled=False):
            scores = logits.to(torch.promote_types(logits.dtype, torch.float32)).softmax(1)
            # The SVD raises on NaN. A gradient scaler needs to see it in the loss instead.
            nuclear_norm = torch.linalg.svdvals(scores.nan_to_num(0.0)).sum()
            return -nuclear_norm / len(scores) + 0 * scores.sum()
