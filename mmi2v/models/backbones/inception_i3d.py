"""Inception-v1 I3D (Carreira and Zisserman, 2017), named as in ``rgb_imagenet.pt``."""

from collections import OrderedDict

import torch
import torch.nn.functional as F
from mmaction.registry import MODELS
from torch import Tensor, nn

from ...errors import InputError
from ..weights import load_backbone

Triple = tuple[int, int, int]

# Output channels of each block's six convolutions: b0, b1a, b1b, b2a, b2b and b3b.
_BLOCKS = {
    'Mixed_3b': (64, 96, 128, 16, 32, 32),
    'Mixed_3c': (128, 128, 192, 32, 96, 64),
    'Mixed_4b': (192, 96, 208, 16, 48, 64),
    'Mixed_4c': (160, 112, 224, 24, 64, 64),
    'Mixed_4d': (128, 128, 256, 24, 64, 64),
    'Mixed_4e': (112, 144, 288, 32, 64, 64),
    'Mixed_4f': (256, 160, 320, 32, 128, 128),
    'Mixed_5b': (256, 160, 320, 32, 128, 128),
    'Mixed_5c': (384, 192, 384, 48, 128, 128),
}
_POOL_BEFORE: dict[str, tuple[str, Triple, Triple]] = {
    'Mixed_3b': ('MaxPool3d_3a_3x3', (1, 3, 3), (1, 2, 2)),
    'Mixed_4b': ('MaxPool3d_4a_3x3', (3, 3, 3), (2, 2, 2)),
    'Mixed_5b': ('MaxPool3d_5a_2x2', (2, 2, 2), (2, 2, 2)),
}


def pad_same(x: Tensor, kernel: Triple, stride: Triple) -> Tensor:
    """TensorFlow's SAME padding, with zeros: the smaller half goes in front."""
    padding: list[int] = []
    for size, width, step in zip(x.shape[2:], kernel, stride, strict=True):
        total = max(width - (size % step or step), 0)
        padding = [total // 2, total - total // 2, *padding]
    return F.pad(x, padding)


class _Unit(nn.Module):
    def __init__(self, in_channels: int, channels: int, kernel: int = 1, stride: int = 1) -> None:
        super().__init__()
        self.kernel = (kernel,) * 3
        self.stride = (stride,) * 3
        # At stride 1 SAME is symmetric, and the convolution pads without a copy.
        padding = kernel // 2 if stride == 1 else 0
        self.conv3d = nn.Conv3d(in_channels, channels, kernel, stride, padding, bias=False)
        self.bn = nn.BatchNorm3d(channels, eps=1e-3, momentum=0.01)

    def forward(self, x: Tensor) -> Tensor:
        if self.stride[0] > 1:
            x = pad_same(x, self.kernel, self.stride)
        return F.relu(self.bn(self.conv3d(x)), inplace=True)


class _MaxPool(nn.Module):
    def __init__(self, kernel: Triple, stride: Triple) -> None:
        super().__init__()
        self.kernel = kernel
        self.stride = stride

    def forward(self, x: Tensor) -> Tensor:
        return F.max_pool3d(pad_same(x, self.kernel, self.stride), self.kernel, self.stride)


class _Mixed(nn.Module):
    def __init__(self, in_channels: int, channels: tuple[int, ...]) -> None:
        super().__init__()
        self.b0 = _Unit(in_channels, channels[0])
        self.b1a = _Unit(in_channels, channels[1])
        self.b1b = _Unit(channels[1], channels[2], 3)
        self.b2a = _Unit(in_channels, channels[3])
        self.b2b = _Unit(channels[3], channels[4], 3)
        self.b3a = _MaxPool((3, 3, 3), (1, 1, 1))
        self.b3b = _Unit(in_channels, channels[5])
        self.out_channels = channels[0] + channels[2] + channels[4] + channels[5]

    def forward(self, x: Tensor) -> Tensor:
        paths = self.b0(x), self.b1b(self.b1a(x)), self.b2b(self.b2a(x)), self.b3b(self.b3a(x))
        return torch.cat(paths, 1)


@MODELS.register_module()
class InceptionI3D(nn.Sequential):
    """A backbone from ``(N, in_channels, T, H, W)`` in [-1, 1] to ``(N, 1024, T/8, H/32, W/32)``.

    Args:
        in_channels: 3 for RGB, 2 for flow.
        pretrained: Weights for ``init_weights``.
        norm_eval: Keep BatchNorm's statistics fixed in training.
        pair_moments: Average neighbouring moments, as I3D's own classifier does. A head that pools
            over time then weighs the four moments of 32 frames 1:2:2:1.
        run_length: Take the frames in runs of this many, each as a clip of its own.
    """

    def __init__(
        self,
        in_channels: int = 3,
        pretrained: str | None = None,
        norm_eval: bool = False,
        pair_moments: bool = False,
        run_length: int | None = None,
    ) -> None:
        layers: OrderedDict[str, nn.Module] = OrderedDict(
            Conv3d_1a_7x7=_Unit(in_channels, 64, 7, 2),
            MaxPool3d_2a_3x3=_MaxPool((1, 3, 3), (1, 2, 2)),
            Conv3d_2b_1x1=_Unit(64, 64),
            Conv3d_2c_3x3=_Unit(64, 192, 3),
        )
        width = 192
        for name, channels in _BLOCKS.items():
            if name in _POOL_BEFORE:
                pool, kernel, stride = _POOL_BEFORE[name]
                layers[pool] = _MaxPool(kernel, stride)
            layers[name] = block = _Mixed(width, channels)
            width = block.out_channels
        super().__init__(layers)
        self.pretrained = pretrained
        self.norm_eval = norm_eval
        self.pair_moments = pair_moments
        self.run_length = run_length

    def forward(self, x: Tensor) -> Tensor:
        length = min(self.run_length or x.shape[2], x.shape[2])
        if x.shape[2] % length:
            raise InputError(f"{x.shape[2]} frames can't be cut into runs of run_length={length}.")
        runs = x.unflatten(2, (-1, length)).transpose(1, 2)  # (N, runs, C, length, H, W)
        maps = super().forward(runs.flatten(0, 1))
        if self.pair_moments and maps.shape[2] > 1:
            maps = (maps[:, :, 1:] + maps[:, :, :-1]) / 2
        return maps.unflatten(0, runs.shape[:2]).transpose(1, 2).flatten(2, 3)

    def init_weights(self) -> None:
        if self.pretrained:
            load_backbone(self, self.pretrained)

    def train(self, mode: bool = True) -> InceptionI3D:
        super().train(mode)
        for module in self.modules():
            if self.norm_eval and isinstance(module, nn.modules.batchnorm._BatchNorm):
                module.eval()
        return self
