import torch
from torch import nn

_CHANNELS_LAST = {4: torch.channels_last, 5: torch.channels_last_3d}


def use_channels_last(model: nn.Module) -> None:
    """Lay out kernels as frames already are, which convolutions on all devices prefer."""
    for parameter in model.parameters():
        if parameter.ndim in _CHANNELS_LAST:
            # `contiguous` would leave 1x1 kernels with strides that read as the other layout.
            parameter.data = parameter.data.to(memory_format=_CHANNELS_LAST[parameter.ndim])
