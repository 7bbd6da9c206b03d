from mmaction.registry import MODELS
from mmengine.model.weight_init import normal_init, xavier_init
from torch import Tensor, nn

from .kinds import FramewiseHead


@MODELS.register_module()
class OutlierHead(FramewiseHead):
    """Classifies each frame alone, with an outlier class beside every real one (OMRS stage 1).

    Output ``C + k`` stands for a frame of a class-``k`` video that doesn't show the action.

    Args:
        bottleneck: The width of a bare linear layer before the classifier, or ``None``.
        outliers: ``False`` leaves ``C`` outputs, as the source-only baseline has.
    """

    def __init__(
        self,
        num_classes: int,
        in_channels: int,
        bottleneck: int | None = 256,
        outliers: bool = True,
        **kwargs: object,
    ) -> None:
        super().__init__(num_classes, in_channels, **kwargs)
        self.outliers = outliers
        self.bottleneck = nn.Linear(in_channels, bottleneck) if bottleneck else nn.Identity()
        self.fc_cls = nn.Linear(bottleneck or in_channels, self.num_outputs)

    @property
    def num_outputs(self) -> int:
        return self.num_classes * (1 + self.outliers)

    @staticmethod
    def for_source_only(config: dict) -> dict:
        return config | dict(outliers=False)

    def init_weights(self) -> None:
        xavier_init(self.bottleneck, distribution='normal')
        normal_init(self.fc_cls, std=0.01)

    def forward(self, x: Tensor, **kwargs: object) -> Tensor:
        """``(N * T, D, H, W)`` or ``(N, D, T, H, W)`` to each frame's logits, ``(N * T, 2C)``."""
        if x.ndim == 5:
            x = x.transpose(1, 2).flatten(0, 1)
        return self.fc_cls(self.bottleneck(x.reshape(*x.shape[:2], -1).mean(2)))

    def class_scores(self, logits: Tensor) -> Tensor:
        """Each video's mean in-class response. Not renormalised, so outlier frames count less."""
        return logits.softmax(2)[..., : self.num_classes].mean(1)
