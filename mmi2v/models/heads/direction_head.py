from mmaction.models.heads import BaseHead
from mmaction.registry import MODELS
from torch import Tensor, nn


@MODELS.register_module()
class DirectionHead(BaseHead):
    """A linear classifier with no bias, which starts from zero.

    For centred features of unit length, where a bias could only learn the training set's mix of
    classes.
    """

    def __init__(self, num_classes: int, in_channels: int, **kwargs: object) -> None:
        super().__init__(num_classes, in_channels, **kwargs)
        self.fc_cls = nn.Linear(in_channels, num_classes, bias=False)

    def init_weights(self) -> None:
        nn.init.zeros_(self.fc_cls.weight)

    def forward(self, x: Tensor, **kwargs: object) -> Tensor:
        """``(N, D, T, H, W)`` to ``(N, C)``."""
        return self.fc_cls(x.flatten(2).mean(2))
