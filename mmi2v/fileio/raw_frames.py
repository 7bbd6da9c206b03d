"""Folders of extracted frames, and the optical flow that may lie with them."""

import os
import re
from bisect import bisect_left
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import cv2
import numpy as np

from ..errors import InputError
from .flow import FLOW_BOUND
from .items import IMAGE_SUFFIXES, is_clutter

_FLOW_NAME = re.compile(r'(?:flow_)?([xy])_\d+\.\w+')
_EPIC_FLOW_BOUND = 25


@dataclass(frozen=True)
class RawFrames:
    """File names in time order. Flow frame ``k`` belongs to RGB frame ``k * flow_stride``."""

    rgb: list[str]
    flow_x: list[str]
    flow_y: list[str]
    flow_folder: Path
    flow_stride: int = 1
    flow_bound: int = FLOW_BOUND

    def rgb_names(self, offset: int = 0, frames: int | None = None) -> list[str]:
        """The files of a segment. Fewer than ``frames`` if the folder ends first."""
        start = _position(self.rgb, offset)
        names = self.rgb[start : None if frames is None else start + frames]
        if offset and names:
            first = _first_number(self.rgb) + offset
            if (_number(names[0]), _number(names[-1])) != (first, first + len(names) - 1):
                raise InputError(f'frames are missing among the {len(names)} from number {first}')
        return names

    def flow_position(self, index: int, offset: int = 0) -> int:
        """Where a segment's frame has its flow. That may be past the end of ``flow_x``."""
        skipped = offset // self.flow_stride
        return _position(self.flow_x, skipped) + (offset + index) // self.flow_stride - skipped

    def read_flow(self, index: int, offset: int = 0) -> np.ndarray:
        """``(H, W, 2)`` in the product's scale, whichever bound the files have."""
        at = min(self.flow_position(index, offset), len(self.flow_x) - 1)
        parts = []
        for names in (self.flow_x, self.flow_y):
            path = self.flow_folder / names[at]
            encoded = np.fromfile(path, 'u1')
            if not encoded.size or (part := cv2.imdecode(encoded, cv2.IMREAD_GRAYSCALE)) is None:
                raise InputError(f'{path} is not an image. Extract the flow again.')
            parts.append(part)
        levels = 127.5 + (np.arange(256) - 127.5) * self.flow_bound / FLOW_BOUND
        return cv2.LUT(cv2.merge(parts), levels.round().clip(0, 255).astype(np.uint8))


def find_raw_frames(folder: Path) -> RawFrames:
    return _find(folder, folder.stat().st_mtime_ns)


def forget_raw_frames() -> None:
    _find.cache_clear()


@lru_cache(maxsize=256)  # Epic-Kitchens cuts hundreds of segments from one huge folder
def _find(folder: Path, _changed: int) -> RawFrames:
    found: dict[str, list[str]] = {'rgb': [], 'x': [], 'y': []}
    for name in _images(folder):
        found[flow[1] if (flow := _FLOW_NAME.fullmatch(name)) else 'rgb'].append(name)
    if not found['x'] and 'rgb' in folder.parts:
        at = len(folder.parts) - 1 - folder.parts[::-1].index('rgb')
        beside = Path(*folder.parts[:at], 'flow', *folder.parts[at + 1 :])
        if (beside / 'u').is_dir():
            x, y = ([f'{part}/{name}' for name in _images(beside / part)] for part in 'uv')
            return RawFrames(found['rgb'], x, y, beside, 2, _EPIC_FLOW_BOUND)
    return RawFrames(found['rgb'], found['x'], found['y'], folder)


def _position(names: list[str], offset: int) -> int:
    """Offsets go by the files' numbers, since users may keep only the annotated frames."""
    return bisect_left(names, _first_number(names) + offset, key=_number) if offset and names else 0


def _first_number(names: list[str]) -> int:
    return min(_number(names[0]), 1)


def _number(name: str) -> int:
    return int(digits[1]) if (digits := re.search(r'(\d+)\D*$', name)) else 0


def _images(folder: Path) -> list[str]:
    names = [
        name
        for name in (os.listdir(folder) if folder.is_dir() else [])
        if os.path.splitext(name)[1].lower() in IMAGE_SUFFIXES and not is_clutter(name)
    ]
    # By number, so that frame 10 follows frame 9 without padding too.
    return sorted(names, key=lambda name: (list(map(int, re.findall(r'\d+', name))), name))
