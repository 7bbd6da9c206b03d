"""What this processor and this build of torch can do."""

import torch
from torch import Tensor


def has_avx512() -> bool:
    return torch.backends.cpu.get_cpu_capability() == 'AVX512'


def cpu_has_bfloat16() -> bool:
    probes = ('_is_avx512_bf16_supported', '_is_amx_tile_supported')
    return any(getattr(torch.cpu, probe, bool)() for probe in probes)


def has_one_dnn(*operators: str) -> bool:
    """Whether oneDNN is there, with these private operators."""
    if not torch.backends.mkldnn.is_available():
        return False
    return all(hasattr(torch.ops.mkldnn, operator) for operator in operators)


def runs_eagerly_on_cpu(x: Tensor) -> bool:
    """False while tracing or exporting, when only portable operators may be used."""
    is_traced = torch.jit.is_tracing() or torch.compiler.is_compiling()
    return not is_traced and type(x) is Tensor and x.is_cpu
