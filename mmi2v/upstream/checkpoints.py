"""Reads checkpoints without running code from them.

mmengine's checkpoints, the model zoo's among them, hold ``HistoryBuffer`` objects and NumPy arrays
that torch 2.6 and later refuse by default. Just those are let through here.
"""

import argparse
import pickle
import re
from collections.abc import Callable
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.torch
import torch
from mmengine.logging import HistoryBuffer

from ..errors import InputError
from .legacy_checkpoints import is_legacy_checkpoint, read_legacy_checkpoint


class _InertHistory:
    """Takes a ``HistoryBuffer``'s place, whose own unpickling edits a table that all share."""

    def __setstate__(self, state: object) -> None:
        pass


def _inert_getattr(owner: object, name: str) -> None:
    """A ``HistoryBuffer`` pickles its four statistics as ``getattr`` calls."""
    if owner is not _InertHistory or name not in ('min', 'max', 'mean', 'current'):
        raise pickle.UnpicklingError(f'GLOBAL getattr was called for {name}')


def _statistic(owner: object, name: str) -> object:
    if owner is not HistoryBuffer or name not in ('min', 'max', 'mean', 'current'):
        raise pickle.UnpicklingError(f'GLOBAL getattr was called for {name}')
    return getattr(HistoryBuffer, name)


def allowing_log_history() -> AbstractContextManager:
    """For mmengine's ``Runner``, which resumes its logs from the real objects."""
    return torch.serialization.safe_globals(_allowed(HistoryBuffer, _statistic))


def _allowed(history: type = _InertHistory, getter: Callable = _inert_getattr) -> list:
    rebuild_array, rebuild_scalar = (np.zeros(1).__reduce__()[0], np.float64(0).__reduce__()[0])
    return [
        (history, f'{HistoryBuffer.__module__}.HistoryBuffer'),
        (getter, 'builtins.getattr'),
        *((rebuild_array, f'numpy.{core}.multiarray._reconstruct') for core in ('core', '_core')),
        *((rebuild_scalar, f'numpy.{core}.multiarray.scalar') for core in ('core', '_core')),
        argparse.Namespace,  # timm's training script saves its arguments
        np.ndarray,
        np.dtype,
        *{type(np.dtype(code)) for code in '?bBhHiIlLefd'},
    ]


def _unpickle(path: Path) -> object:
    if is_legacy_checkpoint(path):
        return read_legacy_checkpoint(path, {'_codecs.encode', *map(_pickled_name, _allowed())})
    with torch.serialization.safe_globals(_allowed()):
        return torch.load(path, map_location='cpu', weights_only=True)


def _pickled_name(allowed: type | tuple[object, str]) -> str:
    return allowed[1] if isinstance(allowed, tuple) else f'{allowed.__module__}.{allowed.__name__}'


def read_checkpoint(path: Path) -> dict[str, Any]:
    try:
        if path.suffix == '.safetensors':
            return safetensors.torch.load_file(path)
        content = _unpickle(path)
    except FileNotFoundError:
        raise InputError(f'The checkpoint {path.absolute()} is missing.') from None
    except Exception as error:  # a damaged file can fail in any way
        if asked := re.search(r'GLOBAL (\S+)', str(error)):
            raise InputError(
                f'{path} was refused: it asks for {asked[1]}, which is code and not data.'
            ) from error
        raise InputError(f'{path} is damaged, or is not a weights file.') from error
    if not isinstance(content, dict):
        raise InputError(f'{path} holds a {type(content).__name__}, not named weights.')
    return content
