"""For predicting on a CPU: mmcv's convolution, BatchNorm and ReLU as one oneDNN call."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import torch
from mmcv.cnn import ConvModule
from torch import Tensor, nn
from torch.nn.utils import fuse_conv_bn_weights

from ...upstream.convolution import suits_bfloat16


class FusedBlocks:
    """Holds the model's weights as they are when it first runs, so it must not outlive them."""

    def __init__(self, model: nn.Module) -> None:
        usable = torch.backends.mkldnn.is_available()
        self._blocks = {one: _Fused(one) for one in model.modules() if usable and _fuses(one)}

    @contextmanager
    def in_use(self) -> Iterator[None]:
        for block, fused in self._blocks.items():
            vars(block)['forward'] = fused
        try:
            yield
        finally:
            for block in self._blocks:
                del vars(block)['forward']


def _fuses(block: Any) -> bool:
    """A subclass may compute something else, so only the known layers qualify."""
    if type(block) is not ConvModule or block.order != ('conv', 'norm', 'act'):
        return False
    conv, kind = block.conv, type(block.conv)
    return (
        isinstance(conv, nn.Conv2d | nn.Conv3d)
        and (kind in (nn.Conv2d, nn.Conv3d) or kind.__module__ == 'mmcv.cnn.bricks.wrappers')
        and conv.weight.is_cpu
        and not (block.with_explicit_padding or block.with_spectral_norm)
        and not isinstance(conv.padding, str)
        and type(block.norm) in (nn.BatchNorm2d, nn.BatchNorm3d)
        and block.norm.track_running_stats
        and (not block.with_activation or type(block.activate) is nn.ReLU)
    )


class _Fused:
    def __init__(self, block: Any) -> None:
        conv = block.conv
        self.block, self.geometry = block, (conv.padding, conv.stride, conv.dilation, conv.groups)
        self.activation = 'relu' if block.with_activation else 'none'
        self._packed: dict[torch.dtype, tuple[Tensor, Tensor]] = {}

    def __call__(self, x: Tensor) -> Tensor:
        wanted = torch.get_autocast_dtype('cpu') if torch.is_autocast_enabled('cpu') else x.dtype
        dtype = wanted if suits_bfloat16(self.block.conv, x) else torch.float32
        if dtype not in self._packed:
            self._packed[dtype] = self._pack(dtype, x.shape)
        return torch.ops.mkldnn._convolution_pointwise(
            x.to(dtype), *self._packed[dtype], *self.geometry, self.activation, [], ''
        ).to(wanted)

    def _pack(self, dtype: torch.dtype, shape: torch.Size) -> tuple[Tensor, Tensor]:
        conv, norm = self.block.conv, self.block.norm
        statistics = norm.running_mean, norm.running_var, norm.eps, norm.weight, norm.bias
        folded = fuse_conv_bn_weights(conv.weight, conv.bias, *statistics)
        weight, bias = (part.detach().to(dtype) for part in folded)
        return torch.ops.mkldnn._reorder_convolution_weight(weight, *self.geometry, shape), bias
