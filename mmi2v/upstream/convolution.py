"""Steers a CPU's convolutions round the shapes on which torch is wrong.

With AVX-512, oneDNN gives garbage for a kernel's gradient, or crashes, when a padded input is about
as small as the kernel: in bfloat16 along any axis, and in float32 with a stride in time. I3D meets
that at its usual size, with two moments left in the last blocks.

With AVX2 too, it corrupts memory in the gradient of a strided 1x1 kernel over a few channels that
are laid out last. MobileOne starts with one.
"""

from functools import partial

import torch
import torch.nn.functional as F
from torch import Tensor, nn

Convolution = nn.Conv2d | nn.Conv3d
_VECTOR_WIDTH = 16


def has_defect() -> bool:
    return torch.backends.cpu.get_cpu_capability() == 'AVX512'


def repair_convolutions(model: nn.Module) -> None:
    """Change this model's own layers, which then also recompute in the same way going backward."""
    for module in model.modules():
        if isinstance(module, Convolution) and module.weight.is_cpu:
            if _skips_over_few_channels(module):
                vars(module)['_conv_forward'] = partial(_convolve_subsampled, module)
            elif has_defect():
                vars(module)['_conv_forward'] = partial(_convolve, module)


def suits_bfloat16(module: Convolution, x: Tensor) -> bool:
    return _pads_plainly(module) and not any(_short_axes(module, x)[-2:])


def _skips_over_few_channels(module: Convolution) -> bool:
    is_pointwise = module.kernel_size == (1, 1) and module.padding == (0, 0)
    return is_pointwise and max(module.stride) > 1 and module.in_channels < _VECTOR_WIDTH


def _convolve_subsampled(
    module: Convolution, x: Tensor, weight: Tensor, bias: Tensor | None
) -> Tensor:
    rows, columns = module.stride
    return F.conv2d(x[..., ::rows, ::columns], weight, bias, groups=module.groups)


def _pads_plainly(module: Convolution) -> bool:
    return module.padding_mode == 'zeros' and not isinstance(module.padding, str)


def _short_axes(module: Convolution, x: Tensor) -> list[bool]:
    axes = zip(x.shape[2:], module.kernel_size, module.dilation, module.stride, strict=True)
    return [size <= (kernel - 1) * dilation + stride for size, kernel, dilation, stride in axes]


def _convolve(module: Convolution, x: Tensor, weight: Tensor, bias: Tensor | None) -> Tensor:
    if not x.is_cpu or torch.jit.is_tracing():
        return _convolve_as_torch(module, x, weight, bias)
    in_bfloat16 = torch.is_autocast_enabled('cpu')
    if in_bfloat16 and not suits_bfloat16(module, x):
        with torch.autocast('cpu', enabled=False):
            return _convolve(module, x.float(), weight, bias).to(torch.get_autocast_dtype('cpu'))
    if x.ndim == 5 and torch.is_grad_enabled() and _pads_plainly(module):
        is_short_in_time = _short_axes(module, x)[0]
        if is_short_in_time and (in_bfloat16 or module.stride[0] > 1):
            return _convolve_short_clip(module, x, weight, bias)
    return _convolve_as_torch(module, x, weight, bias)


def _convolve_as_torch(
    module: Convolution, x: Tensor, weight: Tensor, bias: Tensor | None
) -> Tensor:
    return type(module)._conv_forward(module, x, weight, bias)  # type: ignore[arg-type]


def _convolve_short_clip(
    module: Convolution, x: Tensor, weight: Tensor, bias: Tensor | None
) -> Tensor:
    in_time, *in_space = map(int, module.padding)
    steps = (*weight.shape[3:], *module.stride, *module.dilation, module.groups)
    if in_time and set(steps) == {1} and not any(in_space):
        # With moments as the rows of a 2-D map, which is right and needs no copy.
        rows = F.conv2d(x.flatten(3), weight.flatten(3), bias, padding=(in_time, 0))
        return rows.unflatten(3, x.shape[3:])
    padded = F.pad(x, (0, 0, 0, 0, in_time, in_time)) if in_time else x
    geometry = module.stride, (0, *in_space), module.dilation, module.groups
    return F.conv3d(padded, weight, bias, *geometry)
