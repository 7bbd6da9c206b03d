"""An image model that is never trained, so that its output for each frame can be cached."""

import re
from typing import Any

import torch
import torch.nn.functional as F
from mmaction.registry import MODELS
from torch import Tensor, nn

from ...acceleration.linear import fast_linear_layers
from ...errors import InputError
from ..weights import load_backbone
from .motion import MOTION_WIDTH, describe_motion


@MODELS.register_module()
class FrozenFrames(nn.Module):
    """Describes each step of a clip by one frame's appearance and by its motion.

    A step is two frames: the one that the image model sees, and one just after it.

    Args:
        pretrained: ``facebook/dinov2-{small,base,large}``, ``timm/NAME``, or a weights file.
        architecture: timm's name for the model, where ``pretrained`` doesn't tell it.
        size: The side of the frames, or their height and width.
    """

    encoder: Any
    mean: Tensor
    std: Tensor

    def __init__(
        self,
        pretrained: str | None = None,
        architecture: str | None = None,
        size: int | tuple[int, int] = 224,
    ) -> None:
        import timm  # slow to import, and other backbones don't need it

        super().__init__()
        self.pretrained = pretrained
        name = architecture or architecture_of(pretrained)
        if not timm.is_model(name):
            raise InputError(f'timm has no model called {name!r}.')
        has_fixed_size = getattr(timm.get_pretrained_cfg(name), 'fixed_input_size', False)
        options: dict[str, Any] = dict(img_size=size) if has_fixed_size else {}
        self.encoder = timm.create_model(name, num_classes=0, **options).requires_grad_(False)
        for statistic in ('mean', 'std'):
            values = 255 * torch.tensor(self.encoder.pretrained_cfg[statistic]).view(3, 1, 1)
            self.register_buffer(statistic, values, persistent=False)
        width = getattr(self.encoder, 'head_hidden_size', self.encoder.num_features)
        self.out_channels = width + MOTION_WIDTH
        self.eval()

    def init_weights(self) -> None:
        if self.pretrained:
            self.load_pretrained(self.pretrained)

    def load_pretrained(self, weights: str) -> None:
        load_backbone(self.encoder, weights)

    def train(self, mode: bool = True) -> 'FrozenFrames':
        return super().train(False)

    def encode(self, pixels: Tensor) -> Tensor:
        """``(N, 3, 2T, H, W)`` from 0 to 255, to ``(N, T, out_channels)``."""
        frames = pixels.float().transpose(1, 2).flatten(0, 1)
        seen, after = frames[0::2], frames[1::2]
        with fast_linear_layers():
            appearance = F.normalize(self.encoder((seen - self.mean) / self.std).float(), dim=1)
        steps = torch.cat([appearance, describe_motion(seen, after)], 1)
        return steps.unflatten(0, (len(pixels), -1))

    def forward(self, x: Tensor) -> Tensor:
        """Pixels, or what :meth:`encode` made of them, to ``(N, out_channels, T, 1, 1)``."""
        steps = self.encode(x) if x.ndim == 5 else x
        return steps.transpose(1, 2)[..., None, None]


def architecture_of(pretrained: str | None) -> str:
    if dinov2 := re.fullmatch(r'facebook/dinov2-(small|base|large)', pretrained or ''):
        return f'vit_{dinov2[1]}_patch14_dinov2'
    if pretrained and pretrained.startswith('timm/'):
        return pretrained.removeprefix('timm/')
    raise InputError(
        f'The architecture of {pretrained!r} is unknown. Name facebook/dinov2-small, -base, '
        "-large or a timm/ model, or set the backbone's `architecture` to timm's name for it."
    )
