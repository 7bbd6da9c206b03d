"""Transforms that choose a clip's crop and flip. ``RenderClip`` applies them to every stream."""

from typing import NamedTuple

import numpy as np
from mmaction.registry import TRANSFORMS


class Crop(NamedTuple):
    """``scale`` of the largest box with the output's shape, stretched by ``aspect``.

    ``x`` and ``y`` place it, from 0 (left, top) to 1 (right, bottom).
    """

    scale: float
    aspect: float
    x: float
    y: float

    def box(self, frame: tuple[int, ...], output: tuple[int, int]) -> tuple[slice, slice]:
        fit = self.scale * min(frame[0] / output[0], frame[1] / output[1])
        height = min(max(round(output[0] * fit / self.aspect**0.5), 1), frame[0])
        width = min(max(round(output[1] * fit * self.aspect**0.5), 1), frame[1])
        top, left = int((frame[0] - height) * self.y), int((frame[1] - width) * self.x)
        return slice(top, top + height), slice(left, left + width)


@TRANSFORMS.register_module()
class CropClip:
    """One crop for the whole clip. Without this transform, the whole frame is squeezed to fit.

    Args:
        scale: The crop's side over the frame's shorter side, or a range to draw that from.
        aspect: The most that the crop is stretched, either way.
        centre: Take the middle, not a random place.
    """

    def __init__(
        self, scale: float | tuple[float, float] = 0.875, aspect: float = 1.0, centre: bool = False
    ) -> None:
        self.scale = (scale, scale) if isinstance(scale, int | float) else scale
        self.aspect, self.centre = aspect, centre

    def __call__(self, results: dict) -> dict:
        size, stretch, x, y = results['rng'].random(4)
        scale = np.interp(size, (0, 1), self.scale)
        place = (0.5, 0.5) if self.centre else (x, y)
        results['crop'] = Crop(float(scale), self.aspect ** (2 * stretch - 1), *place)
        return results


@TRANSFORMS.register_module()
class FlipClip:
    """Mirrors the whole clip left to right. Leave it out where classes differ in direction."""

    def __init__(self, probability: float = 0.5) -> None:
        self.probability = probability

    def __call__(self, results: dict) -> dict:
        results['mirror'] = results['rng'].random() < self.probability
        return results
