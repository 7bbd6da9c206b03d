"""The folder that holds decoded frames, flow and features. All of it can be made again."""

import atexit
import os
import shutil
import tempfile
import time
import zlib
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path
from tokenize import TokenError

import numpy as np
import platformdirs

from ..log import logger
from .atomic import PARTIAL_SUFFIX, atomic_write

_PARTS = ('facts', 'frames', 'flow', 'features')
_SHARDS = '[0-9a-f][0-9a-f]'
_ABANDONED_SECONDS = 3600


def cache_folder(chosen: str | os.PathLike | None = None) -> Path:
    folder = chosen or os.environ.get('MMI2V_CACHE') or platformdirs.user_cache_dir('mmi2v')
    return Path(folder).expanduser().absolute()


def if_on_this_machine(cache_dir: str | None) -> str | None:
    """A finished run's ``cache_dir``, unless the run has come from another machine."""
    return cache_dir if cache_dir and Path(cache_dir, 'facts').is_dir() else None


def is_writable(folder: Path) -> bool:
    nearest = next(place for place in (folder, *folder.parents) if os.path.exists(place))
    places = [nearest, *(folder / part for part in _PARTS if os.path.exists(folder / part))]
    return all(place.is_dir() and os.access(place, os.W_OK | os.X_OK) for place in places)


@cache
def spare_folder(read_only: Path) -> Path:
    """Takes the new entries of a cache that cannot be written, until this process ends."""
    logger.info(f'The cache {read_only} cannot be written, so new entries last only for this run.')
    spare = Path(tempfile.mkdtemp(prefix='mmi2v-'))
    atexit.register(shutil.rmtree, spare, ignore_errors=True)
    return spare


def read_array(path: Path) -> np.ndarray | None:
    """The array, or ``None`` if it is missing or damaged."""
    try:
        with path.open('rb') as file:
            array = np.lib.format.read_array(file)
            checksum = file.read()
    except OSError, ValueError, SyntaxError, TokenError, MemoryError:
        return None
    return array if checksum == _checksum(array) else None


def write_array(path: Path, array: np.ndarray) -> None:
    """NumPy's format, and then a checksum, which is cheaper than waiting for the disk."""
    with atomic_write(path, durable=False) as file:
        np.save(file, array, allow_pickle=False)
        file.write(_checksum(array))


def _checksum(array: np.ndarray) -> bytes:
    return zlib.crc32(np.ascontiguousarray(array).data).to_bytes(4, 'little')


def cache_sizes(folder: Path) -> dict[str, int]:
    """Bytes in each part."""
    return {part: sum(status.st_size for _, status in _files(folder / part)) for part in _PARTS}


def remove_abandoned_writes(folder: Path) -> None:
    """Remove the half-written packs of killed runs, but not those that a run is still writing."""
    for part in ('frames', 'flow'):
        for file, status in _files(folder / part, f'.*{PARTIAL_SUFFIX}'):
            if time.time() - status.st_mtime > _ABANDONED_SECONDS:
                with suppress(OSError):  # another user's, or another run was quicker
                    file.unlink()


def clear_cache(folder: Path) -> None:
    """Remove the cache's own sub-folders alone, since it may share a folder with users' files."""
    for part in _PARTS:
        for shard in (folder / part).glob(_SHARDS):
            entries = (entry.suffix for entry in shard.iterdir())
            if set(entries) <= {'.json', '.pack', '.npy', '.written', PARTIAL_SUFFIX}:
                shutil.rmtree(shard)


def _files(part: Path, pattern: str = '*') -> Iterator[tuple[Path, os.stat_result]]:
    for file in part.glob(f'{_SHARDS}/{pattern}'):
        with suppress(FileNotFoundError):  # a running build has renamed it
            yield file, file.stat()
