"""A video as one file of JPEG frames, any of which can be read alone.

Layout: the frames, their ``n + 1`` offsets, then ``n`` and the layout's version, all as int64.
"""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import BinaryIO

import cv2
import numpy as np

from .atomic import atomic_write

_VERSION = 1
_END_OF_JPEG = b'\xff\xd9'


def write_pack(path: Path, frames: Iterable[np.ndarray], quality: int) -> None:
    """Write RGB or grey frames."""
    offsets = [0]
    with atomic_write(path) as file:
        for frame in frames:
            offsets.append(offsets[-1] + file.write(_encode(frame, quality).data))
        file.write(np.array([*offsets, len(offsets) - 1, _VERSION], '<i8').tobytes())


def has_pack(path: Path) -> bool:
    """Whether it is there, with its end intact."""
    try:
        with path.open('rb', buffering=0) as file:
            return _table_of(file) is not None
    except OSError:
        return False


def read_pack(path: Path, indices: Iterable[int], grey: bool = False) -> list[np.ndarray] | None:
    """Those frames, or ``None`` if the pack is missing or damaged."""
    mode = cv2.IMREAD_GRAYSCALE if grey else cv2.IMREAD_COLOR_RGB
    if not path.exists():
        return None
    with path.open('rb', buffering=0) as file:
        if (table := _table_of(file)) is None:
            return None
        table_start, count = table
        frames = []
        for index in indices:
            if not 0 <= index < count:
                raise IndexError(f'{path} has {count} frames, so none at {index}.')
            start, end = _numbers(file, table_start + 8 * index, 2)
            if not 0 <= start < end <= table_start:
                return None
            encoded = os.pread(file.fileno(), end - start, start)
            frame = cv2.imdecode(np.frombuffer(encoded, np.uint8), mode)
            if frame is None or not encoded.endswith(_END_OF_JPEG):
                return None
            frames.append(frame)
    return frames


def as_packed(frame: np.ndarray, quality: int) -> np.ndarray:
    """An RGB frame as it would come out of a pack."""
    decoded = cv2.imdecode(_encode(frame, quality), cv2.IMREAD_COLOR_RGB)
    assert decoded is not None
    return decoded


def _encode(frame: np.ndarray, quality: int) -> np.ndarray:
    pixels = cv2.cvtColor(frame, cv2.COLOR_RGB2BGR) if frame.ndim == 3 else frame
    return cv2.imencode('.jpg', pixels, [cv2.IMWRITE_JPEG_QUALITY, quality])[1]


def _table_of(file: BinaryIO) -> tuple[int, int] | None:
    """Where the offsets start, and the number of frames."""
    size = os.fstat(file.fileno()).st_size
    if size < 32:
        return None
    frames_end, count, version = _numbers(file, size - 24, 3)
    is_whole = version == _VERSION and count > 0 and frames_end == size - 8 * (count + 3) > 0
    return (frames_end, count) if is_whole else None


def _numbers(file: BinaryIO, start: int, count: int) -> list[int]:
    return np.frombuffer(os.pread(file.fileno(), 8 * count, start), '<i8').tolist()
