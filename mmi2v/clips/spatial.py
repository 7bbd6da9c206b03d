"""Transforms that choose a clip's crop and flip, for every stream."""

import numpy as np

from .rendering import Crop, choose
from .results import generator_of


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
        self.aspect = aspect
        self.centre = centre

    def __call__(self, results: dict) -> dict:
        size, stretch, x, y = generator_of(results).random(4)
        scale = float(np.interp(size, (0, 1), self.scale))
        place = (0.5, 0.5) if self.centre else (x, y)
        return choose(results, crop=Crop(scale, self.aspect ** (2 * stretch - 1), *place))


class FlipClip:
    """A mirroring of the whole clip. Leave it out where classes differ in left and right."""

    def __init__(self, probability: float = 0.5) -> None:
        self.probability = probability

    def __call__(self, results: dict) -> dict:
        return choose(results, mirror=generator_of(results).random() < self.probability)
