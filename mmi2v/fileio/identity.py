"""Names an item twice: by its state on disk, which is quick, and by its content."""

import hashlib
import os
import stat
from collections.abc import Iterable
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

from ..errors import InputError
from ..structures.segment import Segment
from .isolation import Heartbeat
from .items import IMAGE_SUFFIXES, is_clutter
from .raw_frames import find_raw_frames, forget_raw_frames
from .store import digest_of


def state_of(item: Segment, with_flow: bool, heartbeat: Heartbeat) -> str:
    """Changes whenever the item does. Flow files count only for a run that reads them."""
    status = item.path.stat()
    if not stat.S_ISDIR(status.st_mode):
        return digest_of([str(item.path), *_stamp(status)])
    folders = {item.path}
    if with_flow:
        raw = find_raw_frames(item.path)
        folders |= {(raw.flow_folder / name).parent for name in raw.flow_x[:1] + raw.flow_y[:1]}
    states = [_folder_state(folder, heartbeat) for folder in sorted(folders)]
    return digest_of([states, item.offset, item.frames, with_flow])


def identify(item: Segment, with_flow: bool, heartbeat: Heartbeat) -> Segment:
    """The item's kind and digest."""
    if item.path.is_dir():
        raw = find_raw_frames(item.path)
        paths = [item.path / name for name in raw.rgb_names(item.offset, item.frames)]
        if with_flow:
            first, last = (raw.flow_position(at, item.offset) for at in (0, len(paths) - 1))
            names = raw.flow_x[first : last + 1] + raw.flow_y[first : last + 1]
            paths += [raw.flow_folder / name for name in names]
        return replace(item, kind='raw', digest=digest_of(['raw', hash_files(paths, heartbeat)]))
    if not item.path.stat().st_size:
        raise InputError('the file is empty')
    is_image = item.path.suffix.lower() in IMAGE_SUFFIXES
    return replace(
        item, kind='image' if is_image else 'video', digest=hash_files([item.path], heartbeat)
    )


def forget_folders() -> None:
    """Look at raw-frame folders afresh, as their files may have changed since the last scan."""
    _folder_state.cache_clear()
    forget_raw_frames()


def _stamp(status: os.stat_result) -> list:
    # ctime moves even if size and mtime are put back.
    return [status.st_ino, status.st_size, (status.st_mtime_ns, status.st_ctime_ns)]


@lru_cache(maxsize=256)
def _folder_state(folder: Path, heartbeat: Heartbeat) -> str:
    stamps = {}
    for entry in os.scandir(folder):
        if entry.is_file() and not is_clutter(entry.name):
            stamps[entry.name] = _stamp(entry.stat())
            heartbeat()
    return digest_of([folder, stamps])


def hash_files(paths: Iterable[Path], heartbeat: Heartbeat) -> str:
    content = hashlib.sha256()
    for path in paths:
        with path.open('rb') as file:
            while block := file.read(1 << 22):
                content.update(block)
                heartbeat()
    return content.hexdigest()[:32]
