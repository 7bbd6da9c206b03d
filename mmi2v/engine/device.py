"""Chooses how to compute on the hardware at hand."""

import os
from pathlib import Path

import torch
from torch import nn

from ..acceleration.hardware import cpu_has_bfloat16
from ..cores import cores_for_this_rank, usable_cores
from ..errors import InputError, require_choice

# Below about this size, converting to bfloat16 costs a CPU more than it saves.
_BFLOAT16_MIN_PARAMETERS = 12_000_000


def prefer_determinism() -> None:
    """As far as the GPU's kernels allow: 3-D pooling has no deterministic gradient."""
    os.environ.setdefault('CUBLAS_WORKSPACE_CONFIG', ':4096:8')
    torch.use_deterministic_algorithms(True, warn_only=True)


def require_usable_device() -> None:
    """A machine's GPUs are never passed over in silence, for a run that would take weeks."""
    wants_cpu = os.environ.get('CUDA_VISIBLE_DEVICES') in ('', '-1')
    if wants_cpu or torch.cuda.is_available() or not _has_nvidia_gpu():
        return
    cause = 'This build of torch has no CUDA support.'
    if torch.version.cuda:
        cause = f'This torch needs a driver for CUDA {torch.version.cuda}: see `nvidia-smi`.'
    raise InputError(
        f"This machine has a GPU that torch can't use. {cause} Install a driver and a torch that "
        'suit each other, or set CUDA_VISIBLE_DEVICES= (empty) to use the CPU.'
    )


def _has_nvidia_gpu() -> bool:
    """A container has the device file only if the GPU was given to it."""
    return torch.cuda.device_count() > 0 or any(Path('/dev').glob('nvidia[0-9]*'))


def describe_device() -> str:
    if torch.cuda.is_available():
        return f'{torch.cuda.get_device_name()}, {usable_cores()} cores, torch {torch.__version__}'
    features = (
        f'{torch.backends.cpu.get_cpu_capability()}, {"" if cpu_has_bfloat16() else "no "}bfloat16'
    )
    return f'CPU ({features}), {usable_cores()} cores, torch {torch.__version__}'


def choose_autocast(precision: str, optim_wrapper: dict, model: nn.Module) -> torch.dtype | None:
    """The type for the recognizer's passes, or ``None`` for float32."""
    require_choice('precision', precision, ('auto', 'float32', 'bfloat16'))
    on_gpu = torch.cuda.is_available()
    if optim_wrapper.get('type') == 'AmpOptimWrapper':
        return getattr(torch, optim_wrapper.get('dtype') or 'float16') if on_gpu else torch.bfloat16
    trained = sum(parameter.numel() for parameter in model.parameters() if parameter.requires_grad)
    pays_off = not on_gpu and cpu_has_bfloat16() and trained >= _BFLOAT16_MIN_PARAMETERS
    return torch.bfloat16 if precision == 'bfloat16' or (precision == 'auto' and pays_off) else None


def choose_workers(num_workers: int | None, reads_features: bool) -> int:
    """Loader processes for one rank. Without a GPU, the cores are better spent on the model."""
    if num_workers is not None:
        return num_workers
    if reads_features or not torch.cuda.is_available():
        return 0
    return min(12, max(cores_for_this_rank() - 1, 1))
