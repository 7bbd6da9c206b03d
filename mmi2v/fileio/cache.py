"""The folder that holds decoded frames, flow and features. All of it can be made again."""

import os
import shutil
from pathlib import Path

import platformdirs

_PARTS = ('facts', 'frames', 'flow', 'features')


def cache_folder(chosen: str | os.PathLike | None = None) -> Path:
    folder = chosen or os.environ.get('MMI2V_CACHE') or platformdirs.user_cache_dir('mmi2v')
    return Path(folder).expanduser().absolute()


def cache_sizes(folder: Path) -> dict[str, int]:
    """Bytes in each part."""
    return {
        part: sum(file.stat().st_size for file in (folder / part).glob('??/*')) for part in _PARTS
    }


def clear_cache(folder: Path) -> None:
    """Remove the cache's own sub-folders alone, since it may share a folder with users' files."""
    for part in _PARTS:
        for shard in (folder / part).glob('[0-9a-f][0-9a-f]'):
            entries = (entry.suffix for entry in shard.iterdir())
            if set(entries) <= {'.json', '.pack', '.npy', '.partial'}:
                shutil.rmtree(shard)
