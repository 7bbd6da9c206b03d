"""Reads the checkpoints of torch before 1.6, which current torch opens only by trusting them.

The papers' I3D weights and much of the model zoo are such files. One is five pickles: three of a
header, the content, and the keys of its storages. Each storage follows, as a count and its bytes.
"""

import io
import pickle
from collections import OrderedDict
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import NamedTuple

import torch
from torch import Tensor

_START = pickle.dumps(torch.serialization.MAGIC_NUMBER, protocol=2)
_HEADER_PICKLES = 3
_COUNT_BYTES = 8
_STORAGE_TYPES = dict(
    BoolStorage=torch.bool,
    ByteStorage=torch.uint8,
    CharStorage=torch.int8,
    ShortStorage=torch.int16,
    IntStorage=torch.int32,
    LongStorage=torch.int64,
    BFloat16Storage=torch.bfloat16,
    HalfStorage=torch.float16,
    FloatStorage=torch.float32,
    DoubleStorage=torch.float64,
)


class _StorageId(NamedTuple):
    """What stands for a storage in the content. A ``view`` is a key, a start and a count."""

    kind: str
    dtype: torch.dtype
    key: str
    device: str
    size: int
    view: tuple[str, int, int] | None


def is_legacy_checkpoint(path: Path) -> bool:
    with path.open('rb') as file:
        return file.read(len(_START)) == _START


def read_legacy_checkpoint(path: Path, left_out: Collection[str]) -> object:
    """Its tensors and plain data, on the CPU.

    Args:
        left_out: The full names of classes and functions whose objects are dropped. The file is
            refused if it asks for any other.
    """
    storages = _Storages(path.stat().st_size)
    with path.open('rb') as file:

        def next_pickle() -> object:
            return _Unpickler(file, storages, left_out).load()

        for _ in range(_HEADER_PICKLES):
            next_pickle()
        content = next_pickle()
        storages.fill(file, next_pickle())
    return content


class _Storages:
    """A file's storages, which are made empty and filled once all are known."""

    def __init__(self, most_bytes: int) -> None:
        self._room = most_bytes
        self._bytes: dict[str, Tensor] = {}

    def get(self, named: _StorageId) -> Tensor:
        if named.key not in self._bytes:
            size = named.size * named.dtype.itemsize
            self._room -= size
            if self._room < 0:
                raise EOFError('The file is shorter than its tensors.')
            self._bytes[named.key] = torch.empty(size, dtype=torch.uint8)
        values = self._bytes[named.key].view(named.dtype)
        return values.narrow(0, *named.view[1:]) if named.view else values

    def fill(self, file: io.BufferedReader, keys: object) -> None:
        if not isinstance(keys, list) or sorted(keys) != sorted(self._bytes):
            raise pickle.UnpicklingError("The file's storages are not those of its tensors.")
        for key in keys:
            count = file.read(_COUNT_BYTES)
            buffer = self._bytes[key].numpy().data
            if len(count) != _COUNT_BYTES or file.readinto(buffer) != buffer.nbytes:
                raise EOFError('The file is shorter than its tensors.')


class _Unpickler(pickle.Unpickler):
    """It builds tensors and plain data, and imports nothing that the file names."""

    def __init__(
        self, file: io.BufferedReader, storages: _Storages, left_out: Collection[str]
    ) -> None:
        super().__init__(file, encoding='latin1')  # Python 2 wrote arrays' bytes as text
        self._storages = storages
        self._left_out = left_out

    def persistent_load(self, saved: tuple) -> Tensor:
        return self._storages.get(_StorageId(*saved))

    def find_class(self, module: str, name: str) -> object:
        if module in ('torch', 'torch.cuda') and name in _STORAGE_TYPES:
            return _STORAGE_TYPES[name]
        match full_name := f'{module.replace("__builtin__", "builtins")}.{name}':
            case 'collections.OrderedDict':
                return OrderedDict
            case 'torch._utils._rebuild_tensor' | 'torch._utils._rebuild_tensor_v2':
                return lambda *parts: _tensor(*parts[:4])
            case 'torch._utils._rebuild_parameter':
                return lambda tensor, *_: tensor
        if full_name in self._left_out:
            return type(name, (_Dropped,), {})
        raise pickle.UnpicklingError(f'GLOBAL {full_name} is not allowed')


def _tensor(storage: Tensor, offset: int, shape: Sequence[int], strides: Sequence[int]) -> Tensor:
    return storage.as_strided(shape, strides, storage.storage_offset() + offset)


class _Dropped:
    def __init__(self, *_: object) -> None:
        pass

    def __setstate__(self, _: object) -> None:
        pass
