import torch.nn.functional as F
from mmaction.models.losses import BaseWeightedLoss
from mmaction.registry import MODELS
from torch import Tensor


@MODELS.register_module()
class FixMatchLoss(BaseWeightedLoss):
    """FixMatch's consistency (OMRS Eq. 23): a confident weak view labels the strong one.

    The mean is over the whole batch, rejected samples included.
    """

    def __init__(self, threshold: float = 0.9, loss_weight: float = 1.0) -> None:
        super().__init__(loss_weight)
        if not 0 <= threshold <= 1:
            raise ValueError(f'threshold must be from 0 to 1, not {threshold}.')
        self.threshold = threshold

    def accepted(self, weak_logits: Tensor) -> Tensor:
        return weak_logits.softmax(1).amax(1) > self.threshold

    def _forward(self, strong_logits: Tensor, weak_logits: Tensor) -> Tensor:
        """Both are ``(B, C)``."""
        losses = F.cross_entropy(strong_logits, weak_logits.argmax(1), reduction='none')
        return (losses * self.accepted(weak_logits)).mean()
