"""A video as one file of JPEG frames, any of which can be read alone.

Layout: the frames, their ``n + 1`` offsets, then ``n`` and the format version, all as int64.
"""

import os
from collections.abc import Iterable
from pathlib import Path

import cv2
import numpy as np

from ..errors import InputError
from .atomic import FORMAT_VERSION, atomic_write, require_known_format


def write_pack(path: Path, frames: Iterable[np.ndarray], quality: int) -> int:
    """Write RGB or grey frames and return their number."""
    offsets = [0]
    with atomic_write(path) as file:
        for frame in frames:
            pixels = cv2.cvtColor(frame, cv2.COLOR_RGB2BGR) if frame.ndim == 3 else frame
            encoded = cv2.imencode('.jpg', pixels, [cv2.IMWRITE_JPEG_QUALITY, quality])[1]
            offsets.append(offsets[-1] + file.write(encoded.data))
        file.write(np.array([*offsets, len(offsets) - 1, FORMAT_VERSION], '<i8').tobytes())
    return len(offsets) - 1


def read_pack(path: Path, indices: Iterable[int], grey: bool = False) -> list[np.ndarray]:
    mode = cv2.IMREAD_GRAYSCALE if grey else cv2.IMREAD_COLOR_RGB
    if not path.exists():
        raise InputError(f'The cache was cleared during the run ({path}). Run the command again.')
    with path.open('rb', buffering=0) as file:

        def read(start: int, length: int, dtype: str) -> np.ndarray:
            return np.frombuffer(os.pread(file.fileno(), length, start), dtype)

        footer = os.fstat(file.fileno()).st_size - 16
        count, version = read(footer, 16, '<i8').tolist() if footer > 0 else (0, 0)
        if not 0 < 8 * count < footer:
            raise _damaged(path)
        require_known_format(version, path)
        frames = []
        for index in indices:
            if not 0 <= index < count:
                raise IndexError(f'{path} has {count} frames, so none at {index}.')
            start, end = read(footer - 8 * (count + 1 - index), 16, '<i8')
            frame = cv2.imdecode(read(start, end - start, 'u1'), mode)
            if frame is None:
                raise _damaged(path)
            frames.append(frame)
    return frames


def _damaged(path: Path) -> InputError:
    return InputError(f'{path} is damaged. Run `mmi2v cache --clear`.')
