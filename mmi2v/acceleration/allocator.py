"""glibc returns large blocks to the kernel, so each CPU step faults its activations in anew."""

import ctypes
import os
import platform
from collections.abc import Iterator
from contextlib import contextmanager

import torch

_TRIM_THRESHOLD = -1
_MMAP_THRESHOLD = -3
_MMAP_MAX = -4
_KEEP = {_MMAP_MAX: 0, _TRIM_THRESHOLD: -1}
# glibc can't be asked for its settings. These are where its own tuning ends up.
_USUAL = {_MMAP_MAX: 65536, _MMAP_THRESHOLD: 32 * 2**20, _TRIM_THRESHOLD: 64 * 2**20}


@contextmanager
def keeping_freed_memory() -> Iterator[None]:
    """The process stays at its peak size until the context ends."""
    if torch.cuda.is_available() or platform.libc_ver()[0] != 'glibc' or _is_tuned_by_user():
        yield
        return
    libc = ctypes.CDLL(None)
    for setting in _KEEP.items():
        libc.mallopt(*setting)
    try:
        yield
    finally:
        for setting in _USUAL.items():
            libc.mallopt(*setting)
        libc.malloc_trim(0)


def _is_tuned_by_user() -> bool:
    has_tunables = 'glibc.malloc' in os.environ.get('GLIBC_TUNABLES', '')
    return has_tunables or any(name.startswith('MALLOC_') for name in os.environ)
