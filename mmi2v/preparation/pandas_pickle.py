"""The columns of a pickled pandas DataFrame, read without pandas and without running its code."""

import io
import pickle
import struct
from pathlib import Path
from typing import Any

from ..errors import InputError
from .split_files import read_split_file

# All that MM-SADA's split files refer to. None of it is imported.
TABLE_GLOBALS = {
    'numpy.core.multiarray._reconstruct',
    'numpy.dtype',
    'numpy.ndarray',
    'pandas.core.frame.DataFrame',
    'pandas.core.indexes.base.Index',
    'pandas.core.indexes.base._new_Index',
    'pandas.core.indexes.range.RangeIndex',
    'pandas.core.internals.managers.BlockManager',
}


class _StandIn:
    """Takes the place of every class and function, and only keeps what it is given."""

    arguments: tuple[Any, ...]
    state: Any

    def __init__(self, *arguments: Any) -> None:
        self.arguments = arguments

    def __setstate__(self, state: Any) -> None:
        self.state = state


class _TableUnpickler(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> type[_StandIn]:
        if f'{module}.{name}' not in TABLE_GLOBALS:
            raise pickle.UnpicklingError(f'it asks for {module}.{name}, which is refused')
        return _StandIn


def read_columns(path: Path) -> dict[str, list[Any]]:
    """Each column by name. Columns may hold 64-bit integers or Python objects."""
    content = read_split_file(path)
    try:
        return _columns(_TableUnpickler(io.BytesIO(content)).load())
    except Exception as error:  # a damaged pickle can raise nearly anything
        raise InputError(
            f'{path} is not a plain table of data: {error}. Download the original file again.'
        ) from error


def _columns(table: _StandIn) -> dict[str, list[Any]]:
    # pandas keeps the columns of one type together, as the rows of a block.
    _axes, blocks, indexes, *_ = table.state['_data'].state
    columns = {}
    for block, index in zip(blocks, indexes, strict=True):
        names = _values(index.arguments[1]['data'])
        values = _values(block)
        length = len(values) // len(names)
        for position, name in enumerate(names):
            columns[name] = values[position * length : (position + 1) * length]
    return columns


def _values(array: _StandIn) -> list[Any]:
    """A NumPy array's elements, row by row."""
    _version, _shape, dtype, fortran_order, data = array.state
    if isinstance(data, list):
        return data
    if dtype.arguments[0] != 'i8' or dtype.state[1] != '<' or fortran_order:
        raise ValueError('its numbers are not rows of little-endian 64-bit integers')
    return [value for (value,) in struct.iter_unpack('<q', data)]
