import torch
import torch.nn.functional as F
from mmaction.registry import MODELS
from torch import Tensor, nn

from ..backbones.motion import MOTION_WIDTH

CUES = ('appearance', 'motion', 'order')


@MODELS.register_module()
class CueBlendNeck(nn.Module):
    """One vector for ``FrozenFrames``' steps: three cues, each centred and scaled.

    The cues are the mean appearance, the mean motion, and the order of events (the later half's
    appearance minus the earlier half's). The step ``FitCues`` sets their scales.

    Args:
        unit_length: Scale the whole vector to length 1.
    """

    centre: Tensor
    scale: Tensor

    def __init__(self, in_channels: int, unit_length: bool = True) -> None:
        super().__init__()
        self.unit_length = unit_length
        self.widths = [in_channels - MOTION_WIDTH, MOTION_WIDTH, in_channels - MOTION_WIDTH]
        self.out_channels = sum(self.widths)
        self.register_buffer('centre', torch.zeros(self.out_channels))
        self.register_buffer('scale', self.per_channel(torch.tensor([1.0, 0.0, 0.0])))

    def cues(self, steps: Tensor) -> Tensor:
        """``(N, T, in_channels)`` to the three cues side by side."""
        appearance, motion = steps.split(self.widths[:2], 2)
        mean = appearance.mean(1)
        half = max(steps.shape[1] // 2, 1)
        length = mean.norm(dim=1, keepdim=True).clamp_min(1e-9)
        order = appearance[:, -half:].mean(1) - appearance[:, :half].mean(1)
        return torch.cat([mean / length, motion.mean(1), order / length], 1)

    def per_channel(self, by_cue: Tensor) -> Tensor:
        """One value for each cue, to one for each output."""
        parts = zip(by_cue, self.widths, strict=True)
        return torch.cat([value.expand(width) for value, width in parts])

    def forward(self, x: Tensor, data_samples: object = None) -> tuple[Tensor, dict]:
        blend = (self.cues(x.flatten(2).transpose(1, 2)) - self.centre) * self.scale
        if self.unit_length:
            blend = F.normalize(blend, dim=1)
        return blend[..., None, None, None], {}
