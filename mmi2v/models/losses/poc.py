import torch.nn.functional as F
from mmaction.models.losses import BaseWeightedLoss
from mmaction.registry import MODELS
from torch import Tensor

_CLIP = 1e-4


@MODELS.register_module()
class POCLoss(BaseWeightedLoss):
    """Pseudo outlier-class loss (OMRS Eq. 3).

    A photo of class ``y`` stands in for an outlier frame of every class but ``y``. The value is
    negative: about ``-9.21 * (1 - q_y)``, with ``q`` the softmax over the outlier outputs.
    """

    def _forward(self, logits: Tensor, labels: Tensor) -> Tensor:
        """``logits`` is ``(B, 2C)``, and ``labels`` is ``(B,)`` with values below ``C``."""
        if logits.shape[1] % 2:
            raise ValueError(f'POCLoss needs 2C outputs, but got {logits.shape[1]}.')
        classes = logits.shape[1] // 2
        outlier_scores = logits[:, classes:].softmax(1)
        clipped = F.one_hot(labels, classes).float().clamp(_CLIP, 1 - _CLIP)
        return (outlier_scores * clipped.log()).sum(1).mean()
