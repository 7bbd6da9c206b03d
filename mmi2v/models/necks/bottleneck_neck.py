"""The bottleneck of SHOT (Liang et al., ICML 2020)."""

from mmaction.registry import MODELS
from torch import Tensor, nn


@MODELS.register_module()
class BottleneckNeck(nn.Module):
    """A linear layer and BatchNorm on the pooled features."""

    def __init__(self, in_channels: int, channels: int = 256) -> None:
        super().__init__()
        self.out_channels = channels
        self.project = nn.Linear(in_channels, channels)
        self.norm = nn.BatchNorm1d(channels)

    def forward(self, x: Tensor, data_samples: object = None) -> tuple[Tensor, dict]:
        """``(N, D, T, H, W)`` to ``(N, channels, 1, 1, 1)``."""
        features = self.norm(self.project(x.flatten(2).mean(2)))
        return features[..., None, None, None], {}
