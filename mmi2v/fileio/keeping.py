"""Replaces a file only if mmi2v wrote it and no one has changed it. Any other is kept beside.

What was written is remembered by its content, in the cache. If the cache is lost or cannot be
written, the only cost is a copy too many.
"""

import hashlib
import os
import shutil
from contextlib import suppress
from itertools import count
from pathlib import Path

from ..errors import InputError
from ..log import logger
from .atomic import atomic_write
from .cache import cache_folder
from .identity import hash_files
from .items import MEDIA_SUFFIXES

_STREAM_FOLDERS = (Path('/dev'), Path('/dev/fd'))  # as in `--out /dev/stdout`


def write_keeping(path: Path, data: bytes | str) -> None:
    """Write ``data``. Text is never written under the name of a photo or a video."""
    if isinstance(data, str):
        require_not_media(path)
        data = data.encode('utf-8', 'surrogateescape')
    if path.is_dir():
        raise InputError(f'{path} is a folder. Give the name of a file.')
    if path.parent in _STREAM_FOLDERS or (path.is_fifo() and not path.is_symlink()):
        path.write_bytes(data)
        return
    if not (path.is_file() and path.stat().st_size == len(data) and path.read_bytes() == data):
        keep_if_changed(path)
        with atomic_write(path) as file:
            file.write(data)
    remember_written(path)


def require_not_media(path: Path) -> None:
    """Refuse to put a table where a shell pattern, as in ``--out *.mp4``, has put a video."""
    if path.suffix.lower() in MEDIA_SUFFIXES:
        raise InputError(
            f'{path} is the name of a photo or a video, so nothing is written there. Give a name '
            'such as predictions.csv.'
        )


def keep_if_changed(path: Path) -> Path | None:
    """Call before replacing or removing a file. Returns the copy, if one is needed.

    A link is kept as a link. It may have come in a folder that someone sent, so the file that it
    points to is neither copied nor written.
    """
    copies = (path.with_name(f'{path.name}.{number}.bak') for number in count(1))
    if path.is_symlink():
        copy = path.rename(next(copy for copy in copies if not os.path.lexists(copy)))
    elif not path.is_file() or not path.stat().st_size or is_as_written(path):
        return None
    else:
        content = _content_of(path)
        copy = next(copy for copy in copies if not copy.exists() or _content_of(copy) == content)
        with path.open('rb') as original, atomic_write(copy) as file:
            shutil.copyfileobj(original, file)
    logger.warning(f'{path} is not as mmi2v wrote it, so it is kept as {copy.name}.')
    return copy


def is_as_written(path: Path) -> bool:
    """Whether mmi2v wrote just this file for this user, as against one that was sent or edited."""
    return path.is_file() and _mark_of(path, _content_of(path)).exists()


def remember_written(path: Path) -> None:
    """Call after writing a file by other means than :func:`write_keeping`."""
    mark = _mark_of(path, _content_of(path))
    with suppress(OSError):
        mark.parent.mkdir(parents=True, exist_ok=True)
        mark.touch()


def _content_of(path: Path) -> str:
    return hash_files([path], lambda: None)


def _mark_of(path: Path, content: str) -> Path:
    # By name and not by place, so that a folder that has moved is still known.
    key = hashlib.sha256(f'{path.name!a}{content}'.encode()).hexdigest()[:32]
    return cache_folder() / 'facts' / key[:2] / f'{key}.written'
