"""On a CPU, torch sends a single clip's small 3-D maps to a slow reference convolution."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial

import torch
from torch import Tensor, nn


@contextmanager
def onednn_for_single_clips(model: nn.Module) -> Iterator[None]:
    """Only float32 is affected, so don't use this under autocast."""
    usable = torch.backends.mkldnn.is_available() and next(model.parameters()).is_cpu
    convolutions = [
        module
        for module in model.modules()
        if usable
        and isinstance(module, nn.Conv3d)
        and module.padding_mode == 'zeros'
        and not isinstance(module.padding, str)
    ]
    for module in convolutions:
        vars(module)['_conv_forward'] = partial(_convolve, module)
    try:
        yield
    finally:
        for module in convolutions:
            del vars(module)['_conv_forward']


def _convolve(module: nn.Conv3d, clip: Tensor, weight: Tensor, bias: Tensor | None) -> Tensor:
    geometry = (module.padding, module.stride, module.dilation, module.groups)
    return torch.mkldnn_convolution(clip, weight, bias, *geometry)  # type: ignore[arg-type]
