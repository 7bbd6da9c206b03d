"""The folder that holds decoded frames, flow and features. All of it can be made again."""

import os
import shutil
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import platformdirs

from .atomic import PARTIAL_SUFFIX

_PARTS = ('facts', 'frames', 'flow', 'features')
_SHARDS = '[0-9a-f][0-9a-f]'
_ABANDONED_SECONDS = 3600


def cache_folder(chosen: str | os.PathLike | None = None) -> Path:
    folder = chosen or os.environ.get('MMI2V_CACHE') or platformdirs.user_cache_dir('mmi2v')
    return Path(folder).expanduser().absolute()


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
            if set(entries) <= {'.json', '.pack', '.npy', PARTIAL_SUFFIX}:
                shutil.rmtree(shard)


def _files(part: Path, pattern: str = '*') -> Iterator[tuple[Path, os.stat_result]]:
    for file in part.glob(f'{_SHARDS}/{pattern}'):
        with suppress(FileNotFoundError):  # a running build has renamed it
            yield file, file.stat()
