"""The classifier of SHOT (Liang et al., ICML 2020)."""

from mmaction.models.heads import BaseHead
from mmaction.registry import MODELS
from torch import Tensor, nn
from torch.nn.utils.parametrizations import weight_norm


@MODELS.register_module()
class WeightNormHead(BaseHead):
    """A linear classifier that learns each class's direction and length apart."""

    def __init__(self, num_classes: int, in_channels: int, **kwargs: object) -> None:
        super().__init__(num_classes, in_channels, **kwargs)
        self.fc_cls = weight_norm(nn.Linear(in_channels, num_classes))

    def forward(self, x: Tensor, **kwargs: object) -> Tensor:
        """``(N, D, T, H, W)`` to ``(N, C)``."""
        return self.fc_cls(x.flatten(2).mean(2))
