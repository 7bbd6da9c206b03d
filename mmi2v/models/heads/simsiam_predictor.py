from mmaction.registry import MODELS
from mmpretrain.models.necks import NonLinearNeck
from torch import Tensor, nn


@MODELS.register_module()
class SimSiamPredictor(nn.Module):
    """SimSiam's two-layer MLP (``H`` in DIRP Eq. 2), from ``(B, D)`` to ``(B, D)``.

    Args:
        hidden_channels: A quarter of ``in_channels`` unless given, as in SimSiam.
    """

    def __init__(self, in_channels: int, hidden_channels: int | None = None) -> None:
        super().__init__()
        self.mlp = NonLinearNeck(
            in_channels,
            hidden_channels or max(in_channels // 4, 1),
            in_channels,
            with_avg_pool=False,
            with_last_bn=False,
            with_last_bias=True,
            # Objectives see the global batch, so there is nothing to synchronise.
            norm_cfg=dict(type='BN1d'),
        )

    def forward(self, features: Tensor) -> Tensor:
        return self.mlp((features,))[0]
