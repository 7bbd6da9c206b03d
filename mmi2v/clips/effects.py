"""Transforms that choose effects on a clip's pixels, for RGB alone.

Each is drawn once per clip, and takes its statistics from the whole clip, so nothing flickers.
Most are one look-up table or colour matrix over all frames.
"""

from collections.abc import Callable
from functools import partial

import cv2
import numpy as np

from .rendering import choose
from .results import generator_of

_LEVELS = np.arange(256.0)
_TO_GREY = np.tile([0.299, 0.587, 0.114], (3, 1))
_SMOOTH = np.array([[1, 1, 1], [1, 5, 1], [1, 1, 1]]) / 13


def _tall(clip: np.ndarray) -> np.ndarray:
    return clip.reshape(-1, *clip.shape[2:])


def _some_pixels(clip: np.ndarray) -> np.ndarray:
    return clip[:: len(clip) // 4 + 1, ::4, ::4].reshape(-1, 3).T.copy()


def _look_up(clip: np.ndarray, table: np.ndarray) -> np.ndarray:
    """``table`` is ``(256,)``, or ``(256, 3)`` for one per channel."""
    table = np.ascontiguousarray(table.round().clip(0, 255), np.uint8).reshape(256, 1, -1)
    return cv2.LUT(_tall(clip), table, dst=_tall(clip)).reshape(clip.shape)


def _recolour(
    clip: np.ndarray,
    brightness: float = 1,
    contrast: float = 1,
    saturation: float = 1,
    hue: float = 0,
) -> np.ndarray:
    """All four in one matrix. ``hue`` is a turn about the grey axis, with 1 a full circle."""
    mean = float(_some_pixels(clip).mean(1) @ _TO_GREY[0]) if contrast != 1 else 0
    gain = brightness * contrast
    offset = brightness * (1 - contrast) * mean
    if saturation == 1 and hue == 0:  # channels don't mix, which is several times as fast
        tall = _tall(clip)
        return cv2.addWeighted(tall, gain, tall, 0, offset, dst=tall).reshape(clip.shape)
    turn = cv2.Rodrigues(np.full(3, 2 * np.pi * hue / 3**0.5))[0]
    matrix = gain * turn @ (saturation * np.eye(3) + (1 - saturation) * _TO_GREY)
    return cv2.transform(_tall(clip), np.c_[matrix, [offset] * 3]).reshape(clip.shape)


def _auto_contrast(clip: np.ndarray, _: float) -> np.ndarray:
    pixels = _some_pixels(clip)
    low = pixels.min(1).astype(float)
    high = pixels.max(1).astype(float)
    stretched = (_LEVELS[:, None] - low) * 255 / np.maximum(high - low, 1)
    return _look_up(clip, np.where(high > low, stretched, _LEVELS[:, None]))


def _equalize(clip: np.ndarray, _: float) -> np.ndarray:
    counts = np.stack([np.bincount(part, minlength=256) for part in _some_pixels(clip)], 1)
    return _look_up(clip, 255 * (counts.cumsum(0) - counts / 2) / counts.sum(0))


def _posterize(clip: np.ndarray, level: float) -> np.ndarray:
    clip &= 0xFF << round(4 * abs(level)) & 0xFF
    return clip


def _sharpen(clip: np.ndarray, level: float) -> np.ndarray:
    kernel = -0.9 * level * _SMOOTH
    kernel[1, 1] += 1 + 0.9 * level
    for frame in clip:
        cv2.filter2D(frame, -1, kernel, dst=frame)
    return clip


def _shift(clip: np.ndarray, axis: int, share: float) -> np.ndarray:
    by = round(share * clip.shape[axis])
    for frame in clip:  # in place, since touching a fresh clip's memory costs more than the work
        frame[:] = np.roll(frame, by, axis - 1)
    clip.swapaxes(0, axis)[slice(by) if by >= 0 else slice(by, None)] = 0
    return clip


def _warp(clip: np.ndarray, shear: tuple = (0, 0), degrees: float = 0) -> np.ndarray:
    size = np.array([clip.shape[2], clip.shape[1]])
    linear = cv2.getRotationMatrix2D((0, 0), degrees, 1)[:, :2] + [[0, shear[0]], [shear[1], 0]]
    centre = (size - 1) / 2
    matrix = np.column_stack([linear, centre - linear @ centre])
    for frame in clip:
        cv2.warpAffine(frame.copy(), matrix, size.tolist(), frame, cv2.INTER_NEAREST)
    return clip


# RandAugment's fourteen, with torchvision's ranges. `level` runs from -1 to 1.
EFFECTS: dict[str, Callable[[np.ndarray, float], np.ndarray]] = dict(
    identity=lambda clip, level: clip,
    shear_x=lambda clip, level: _warp(clip, shear=(0.3 * level, 0)),
    shear_y=lambda clip, level: _warp(clip, shear=(0, 0.3 * level)),
    translate_x=lambda clip, level: _shift(clip, 2, 0.45 * level),
    translate_y=lambda clip, level: _shift(clip, 1, 0.45 * level),
    rotate=lambda clip, level: _warp(clip, degrees=30 * level),
    brightness=lambda clip, level: _recolour(clip, brightness=1 + 0.9 * level),
    contrast=lambda clip, level: _recolour(clip, contrast=1 + 0.9 * level),
    colour=lambda clip, level: _recolour(clip, saturation=1 + 0.9 * level),
    sharpness=_sharpen,
    posterize=_posterize,
    solarize=lambda clip, level: _look_up(
        clip, np.where(255 * (1 - abs(level)) <= _LEVELS, 255 - _LEVELS, _LEVELS)
    ),
    auto_contrast=_auto_contrast,
    equalize=_equalize,
)


def _at_level(name: str, level: float, clip: np.ndarray) -> np.ndarray:
    return EFFECTS[name](clip, level)


class RandAugmentClip:
    """RandAugment (Cubuk et al., 2020): ``operations`` effects at ``magnitude`` out of 30."""

    def __init__(self, operations: int = 2, magnitude: float = 9) -> None:
        self.operations = operations
        self.level = magnitude / 30

    def __call__(self, results: dict) -> dict:
        rng = generator_of(results)
        for _ in range(self.operations):
            name = list(EFFECTS)[rng.integers(len(EFFECTS))]
            level = self.level * rng.choice((-1, 1))
            results = choose(results, effect=partial(_at_level, name, level))
        return results


class JitterClipColour:
    """A change of brightness, contrast and saturation by up to these shares, and a turn of hue."""

    def __init__(
        self,
        brightness: float = 0.4,
        contrast: float = 0.4,
        saturation: float = 0.4,
        hue: float = 0.1,
    ) -> None:
        self.limits = np.array([brightness, contrast, saturation, hue])

    def __call__(self, results: dict) -> dict:
        drawn = generator_of(results).uniform(-self.limits, self.limits) + [1, 1, 1, 0]
        names = ('brightness', 'contrast', 'saturation', 'hue')
        return choose(results, effect=partial(_recolour, **dict(zip(names, drawn, strict=True))))
