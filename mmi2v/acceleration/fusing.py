"""For predicting on a CPU: convolutions straight through oneDNN, with BatchNorm and ReLU fused."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from functools import partial

import torch
from mmcv.cnn import ConvModule
from torch import Tensor, nn
from torch.nn.utils import fuse_conv_bn_weights

from ..patching import forwards_replaced
from ..upstream.convolution import suits_bfloat16
from .hardware import has_one_dnn, runs_eagerly_on_cpu


class FusedBlocks:
    """Faster forms of a model's layers, for evaluation without gradient.

    They hold the weights as they are when they first run, so make new ones after training.
    """

    def __init__(self, model: nn.Module) -> None:
        self._forwards: dict[nn.Module, Callable[[Tensor], Tensor]] = {}
        if has_one_dnn('_convolution_pointwise', '_reorder_convolution_weight'):
            for module in model.modules():
                if _fuses(module):
                    self._forwards[module] = _FusedBlock(module)
                elif isinstance(module, nn.Conv3d) and _is_plain_convolution(module):
                    self._forwards[module] = partial(_convolve_clip, module)

    def in_use(self) -> AbstractContextManager[None]:
        return forwards_replaced(self._forwards)


def _is_plain_convolution(conv: nn.Conv2d | nn.Conv3d) -> bool:
    """A subclass may compute something else, so only the known layers qualify."""
    kind = type(conv)
    is_known = kind in (nn.Conv2d, nn.Conv3d) or kind.__module__ == 'mmcv.cnn.bricks.wrappers'
    pads_plainly = conv.padding_mode == 'zeros' and not isinstance(conv.padding, str)
    return is_known and pads_plainly and conv.weight.is_cpu


def _fuses(block: ConvModule) -> bool:
    if type(block) is not ConvModule or block.order != ('conv', 'norm', 'act'):
        return False
    return (
        isinstance(block.conv, nn.Conv2d | nn.Conv3d)
        and _is_plain_convolution(block.conv)
        and not (block.with_explicit_padding or block.with_spectral_norm)
        and type(block.norm) in (nn.BatchNorm2d, nn.BatchNorm3d)
        and block.norm.track_running_stats
        and (not block.with_activation or type(block.activate) is nn.ReLU)
    )


def _convolve_clip(conv: nn.Conv3d, x: Tensor) -> Tensor:
    """In float32, torch would send a single clip's small maps to a slow reference kernel."""
    if torch.is_autocast_enabled('cpu') or not runs_eagerly_on_cpu(x):
        return type(conv).forward(conv, x)
    geometry = conv.padding, conv.stride, conv.dilation, conv.groups
    return torch.mkldnn_convolution(x, conv.weight, conv.bias, *geometry)  # type: ignore[arg-type]


class _FusedBlock:
    def __init__(self, block: ConvModule) -> None:
        conv = block.conv
        self.block = block
        self.geometry = conv.padding, conv.stride, conv.dilation, conv.groups
        self.activation = 'relu' if block.with_activation else 'none'
        self._packed: dict[torch.dtype, tuple[Tensor, Tensor]] = {}

    def __call__(self, x: Tensor) -> Tensor:
        if not runs_eagerly_on_cpu(x):
            return ConvModule.forward(self.block, x)
        wanted = torch.get_autocast_dtype('cpu') if torch.is_autocast_enabled('cpu') else x.dtype
        dtype = wanted if suits_bfloat16(self.block.conv, x) else torch.float32
        if dtype not in self._packed:
            self._packed[dtype] = self._pack(dtype, x.shape)
        return torch.ops.mkldnn._convolution_pointwise(
            x.to(dtype), *self._packed[dtype], *self.geometry, self.activation, [], ''
        ).to(wanted)

    def _pack(self, dtype: torch.dtype, shape: torch.Size) -> tuple[Tensor, Tensor]:
        conv = self.block.conv
        norm = self.block.norm
        statistics = norm.running_mean, norm.running_var, norm.eps, norm.weight, norm.bias
        folded = fuse_conv_bn_weights(conv.weight, conv.bias, *statistics)
        weight, bias = (part.detach().to(dtype) for part in folded)
        return torch.ops.mkldnn._reorder_convolution_weight(weight, *self.geometry, shape), bias
