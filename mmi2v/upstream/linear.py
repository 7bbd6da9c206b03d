"""torch gives float32 linear layers to MKL, which on AMD's AVX-512 cores is half oneDNN's speed."""

from collections.abc import Callable
from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor
from torch.overrides import TorchFunctionMode


class OneDnnLinear(TorchFunctionMode):
    """A context for frozen models. It holds for the thread that enters it."""

    def __torch_function__(
        self, func: Callable, types: Any, args: tuple = (), kwargs: dict | None = None
    ) -> Any:
        return (_linear if func is F.linear else func)(*args, **kwargs or {})


def _linear(input: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
    is_plain = input.dtype == torch.float32 and not torch.is_autocast_enabled('cpu')
    needs_gradient = torch.is_grad_enabled() and (input.requires_grad or weight.requires_grad)
    if input.is_cpu and is_plain and not needs_gradient and torch.backends.mkldnn.is_available():
        return torch.ops.mkldnn._linear_pointwise(input, weight, bias, 'none', [], '')
    return F.linear(input, weight, bias)
