"""torch gives float32 linear layers to MKL, which on AMD's AVX-512 cores is half oneDNN's speed."""

from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext

import torch
import torch.nn.functional as F
from torch import Tensor
from torch.overrides import TorchFunctionMode

from .hardware import has_avx512, has_one_dnn, runs_eagerly_on_cpu


def fast_linear_layers() -> AbstractContextManager:
    """A context for frozen models. It holds for the thread that enters it."""
    pays_off = has_avx512() and has_one_dnn('_linear_pointwise')
    return _OneDnnLinear() if pays_off else nullcontext()


class _OneDnnLinear(TorchFunctionMode):
    def __torch_function__(
        self, func: Callable, types: object, args: tuple = (), kwargs: dict | None = None
    ) -> object:
        return (_linear if func is F.linear else func)(*args, **kwargs or {})


def _linear(input: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
    is_plain = input.dtype == torch.float32 and not torch.is_autocast_enabled('cpu')
    needs_gradient = torch.is_grad_enabled() and (input.requires_grad or weight.requires_grad)
    if is_plain and not needs_gradient and runs_eagerly_on_cpu(input):
        return torch.ops.mkldnn._linear_pointwise(input, weight, bias, 'none', [], '')
    return F.linear(input, weight, bias)
