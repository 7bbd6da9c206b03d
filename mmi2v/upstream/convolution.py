"""Steers a CPU's convolutions round the shapes on which torch is wrong or slow.

With AVX-512, oneDNN gives garbage for a kernel's gradient, or crashes, when a padded input is about
as small as the kernel: in bfloat16 along any axis, and in float32 with a stride in time. I3D meets
that at its usual size, with two moments left in the last blocks.

In float32, torch also sends a single clip's small maps to a slow reference convolution.
"""

from functools import partial
from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor, nn


def repair_convolutions(model: nn.Module) -> None:
    for module in model.modules():
        is_on_cpu = isinstance(module, nn.Conv2d | nn.Conv3d) and module.weight.is_cpu
        if is_on_cpu and torch.backends.mkldnn.is_available():
            vars(module)['_conv_forward'] = partial(_convolve, module)


def _convolve(module: Any, x: Tensor, weight: Tensor, bias: Tensor | None) -> Tensor:
    axes = zip(x.shape[2:], module.kernel_size, module.dilation, module.stride, strict=True)
    *in_time, low, narrow = (
        size <= (kernel - 1) * dilation + stride for size, kernel, dilation, stride in axes
    )
    pads_plainly = module.padding_mode == 'zeros' and not isinstance(module.padding, str)
    in_bfloat16 = torch.is_autocast_enabled('cpu')
    if in_bfloat16 and (low or narrow or not pads_plainly):
        with torch.autocast('cpu', enabled=False):
            return _convolve(module, x.float(), weight, bias).to(torch.get_autocast_dtype('cpu'))

    if x.is_cpu and in_time and pads_plainly:
        stride, padding, rest = module.stride, module.padding, (module.dilation, module.groups)
        if not torch.is_grad_enabled():
            if not in_bfloat16:
                return torch.mkldnn_convolution(x, weight, bias, padding, stride, *rest)
        elif in_time[0] and padding[0] and (in_bfloat16 or stride[0] > 1):
            padded = F.pad(x, (0, 0, 0, 0, padding[0], padding[0]))
            return F.conv3d(padded, weight, bias, stride, (0, *padding[1:]), *rest)
    return type(module)._conv_forward(module, x, weight, bias)
