import torch
from mmaction.registry import MODELS
from torch import Tensor, nn

from ..backbones.motion import MOTION_WIDTH


@MODELS.register_module()
class TemporalNeck(nn.Module):
    """The trainable part of a small model: ``FrozenFrames``' steps to ``(N, channels, T, 1, 1)``.

    Args:
        temporal: ``False`` sees each step's appearance alone. ``True`` adds its motion, and a
            residual convolution over time that tells the order of the steps.
        batch_norm: Standardise the appearance, as the layers of a deep network would.
        gain: The length that a step's appearance is scaled to.
        motion_gain: The factor on its motion, which is mostly noise in real footage.
    """

    def __init__(
        self,
        in_channels: int,
        channels: int = 256,
        temporal: bool = True,
        batch_norm: bool = False,
        gain: float = 8.0,
        motion_gain: float = 2.0,
    ) -> None:
        super().__init__()
        self.out_channels = channels
        self.width = in_channels - MOTION_WIDTH
        self.norm = nn.BatchNorm1d(self.width, affine=False) if batch_norm else nn.Identity()
        self.gain = gain / self.width**0.5 if batch_norm else gain
        self.motion_gain = motion_gain
        self.project = nn.Linear(in_channels if temporal else self.width, channels)
        self.over_time = None
        if temporal:
            self.over_time = nn.Sequential(
                nn.Conv1d(channels, channels // 2, 3, padding=1, padding_mode='replicate'),
                nn.ReLU(),
                nn.Conv1d(channels // 2, channels, 1),
            )

    def forward(self, x: Tensor, data_samples: object = None) -> tuple[Tensor, dict]:
        steps = x.flatten(2).transpose(1, 2)
        appearance = self.norm(steps[..., : self.width].flatten(0, 1)) * self.gain
        inputs = appearance.unflatten(0, steps.shape[:2])
        if self.over_time is not None:
            inputs = torch.cat([inputs, steps[..., self.width :] * self.motion_gain], 2)
        x = self.project(inputs).transpose(1, 2)
        if self.over_time is not None:
            x = x + self.over_time(x)
        return x[..., None, None], {}
