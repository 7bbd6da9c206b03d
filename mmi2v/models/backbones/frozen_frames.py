"""Pretrained models that are never trained, so that their output for each clip can be cached."""

import re
from collections.abc import Mapping

import numpy as np
import torch
import torch.nn.functional as F
from mmaction.registry import MODELS
from torch import Tensor, nn

from ...acceleration.hardware import runs_eagerly_on_cpu
from ...acceleration.linear import fast_linear_layers
from ...errors import InputError
from ..weights import load_backbone
from . import xclip
from .encoder_graph import encoder_graph
from .motion import MOTION_WIDTH, describe_motion

# Those whose 8-bit features have been compared with their own.
_TRIED_IN_INT8 = ('xclip-base-patch32', 'xclip-test')


@MODELS.register_module()
class FrozenFrames(nn.Module):
    """Describes each step of a clip by its appearance and by its motion.

    A step is two frames: the one that the model sees, and one just after it. An image model sees
    each step alone. X-CLIP sees them together. Its last block over time is left out, since that is
    tuned to Kinetics' classes and tells others apart less well::

        backbone=dict(
            type='FrozenFrames',
            pretrained='microsoft/xclip-base-patch32',
            others=dict(dino=dict(pretrained='facebook/dinov2-small')),
        )

    Args:
        pretrained: ``microsoft/xclip-*``, ``facebook/dinov2-{small,base,large}``, ``timm/NAME``,
            or a weights file.
        architecture: One of ``XCLIP_SHAPES`` or timm's name for the model, where ``pretrained``
            doesn't tell it.
        size: The side of the frames, or their height and width.
        others: More encoders by name, whose appearance follows this one's. Each is a config of
            this class or of a subclass.
        int8: On a CPU, run X-CLIP B/32 in 8-bit integers. Other encoders, several together,
            subclasses and GPUs stay in floats.
    """

    mean: Tensor
    std: Tensor

    def __init__(
        self,
        pretrained: str | None = None,
        architecture: str | None = None,
        size: int | tuple[int, int] = 224,
        others: Mapping[str, dict | None] | None = None,
        int8: bool = False,
    ) -> None:
        super().__init__()
        self.pretrained = pretrained
        self.architecture = architecture or architecture_of(pretrained)
        self.encoder, self.width, statistics = _build_encoder(self.architecture, size)
        for name, values in statistics.items():
            self.register_buffer(name, 255 * torch.tensor(values).view(3, 1, 1), persistent=False)
        defaults = dict(type='FrozenFrames', size=size)
        self.others = nn.ModuleDict(
            {
                name: MODELS.build(dict(config), default_args=defaults)
                for name, config in (others or {}).items()
                if config
            }
        )
        self.out_channels = sum(member.width for member in self.members()) + MOTION_WIDTH
        is_plain = type(self) is FrozenFrames and not self.others
        self.int8 = int8 and is_plain and self.architecture in _TRIED_IN_INT8
        self.requires_grad_(False).eval()

    @property
    def runs_in_int8(self) -> bool:
        return self.int8 and self.mean.device.type == 'cpu'

    def members(self) -> list[FrozenFrames]:
        """This encoder and the others, in the order of their features."""
        return [module for module in self.modules() if isinstance(module, FrozenFrames)]

    @staticmethod
    def complete_config(config: dict, size: tuple[int, int]) -> dict:
        architecture = config.get('architecture') or architecture_of(config.get('pretrained'))
        return config | dict(architecture=architecture, size=size)

    def init_weights(self) -> None:
        for member in self.members():
            if member.pretrained:
                member.load_pretrained(member.pretrained)

    def load_pretrained(self, weights: str) -> None:
        load_backbone(self.encoder, weights)

    def train(self, mode: bool = True) -> FrozenFrames:
        return super().train(False)

    def appearance(self, frames: Tensor) -> Tensor:
        """``(N, T, 3, H, W)`` from 0 to 255, to ``(N, T, width)`` of about unit length."""
        frames = (frames - self.mean) / self.std
        if isinstance(self.encoder, xclip.XCLIP):
            steps = self.encoder.embed_frames(frames).float()
            return steps / steps.mean(1, keepdim=True).norm(dim=2, keepdim=True)
        steps = self.encoder(frames.flatten(0, 1)).float()
        return F.normalize(steps, dim=1).unflatten(0, frames.shape[:2])

    def encode(self, pixels: Tensor) -> Tensor:
        """``(N, 3, 2T, H, W)`` from 0 to 255, to ``(N, T, out_channels)``."""
        if self.runs_in_int8 and runs_eagerly_on_cpu(pixels):
            clips = pixels.detach().round().clamp(0, 255).byte().movedim(1, -1).contiguous().numpy()
            graph = encoder_graph(self, (pixels.shape[3], pixels.shape[4]))
            return torch.from_numpy(np.stack([graph.encode(clip) for clip in clips]))
        frames = pixels.float().transpose(1, 2)
        seen = frames[:, 0::2]
        after = frames[:, 1::2]
        with fast_linear_layers():
            appearances = [member.appearance(seen) for member in self.members()]
        motion = describe_motion(seen.flatten(0, 1), after.flatten(0, 1))
        return torch.cat([*appearances, motion.unflatten(0, seen.shape[:2])], 2)

    def forward(self, x: Tensor) -> Tensor:
        """Pixels, or what :meth:`encode` made of them, to ``(N, out_channels, T, 1, 1)``."""
        steps = self.encode(x) if x.ndim == 5 else x
        return steps.transpose(1, 2)[..., None, None]


def architecture_of(pretrained: str | None) -> str:
    """The architecture that the name of some weights tells."""
    name = pretrained or ''
    if dinov2 := re.fullmatch(r'facebook/dinov2-(small|base|large)', name):
        return f'vit_{dinov2[1]}_patch14_dinov2'
    if name.startswith('timm/') or name.removeprefix('microsoft/') in xclip.XCLIP_SHAPES:
        return name.split('/')[-1]
    raise InputError(
        f'The architecture of {pretrained!r} is unknown. Name microsoft/xclip-base-patch32, '
        "facebook/dinov2-small, -base, -large or a timm/ model, or set the backbone's "
        "`architecture` to xclip-base-patch32 or to timm's name for it."
    )


def _build_encoder(
    architecture: str, size: int | tuple[int, int]
) -> tuple[nn.Module, int, dict[str, tuple[float, ...]]]:
    """The model, its width, and the mean and std of the pixels that it was trained on."""
    if architecture in xclip.XCLIP_SHAPES:
        video_model = xclip.XCLIP(architecture=architecture)
        return video_model, video_model.out_channels, dict(mean=xclip.MEAN, std=xclip.STD)
    import timm  # slow to import, and X-CLIP doesn't need it

    if not timm.is_model(architecture):
        raise InputError(f'timm has no model called {architecture!r}.')
    has_fixed_size = getattr(timm.get_pretrained_cfg(architecture), 'fixed_input_size', False)
    options: dict = dict(img_size=size) if has_fixed_size else {}
    model = timm.create_model(architecture, num_classes=0, **options)
    trained_with = timm.data.resolve_model_data_config(model)
    width: int = getattr(model, 'head_hidden_size', 0) or vars(model)['num_features']
    return model, width, {name: trained_with[name] for name in ('mean', 'std')}
