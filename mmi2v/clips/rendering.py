"""Carries out the crop, flip and effects that transforms choose for a clip."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import cv2
import numpy as np

from ..errors import InputError
from ..fileio.decode import resize

Effect = Callable[[np.ndarray], np.ndarray]


class Crop(NamedTuple):
    """A box of ``scale`` times the largest with the output's shape, stretched by ``aspect``.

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
        top = int((frame[0] - height) * self.y)
        left = int((frame[1] - width) * self.x)
        return slice(top, top + height), slice(left, left + width)


class Box(NamedTuple):
    """A crop in the frame's own pixels."""

    rows: slice
    columns: slice

    def box(self, frame: tuple[int, ...], output: tuple[int, int]) -> tuple[slice, slice]:
        return self.rows, self.columns


def choose(
    results: dict,
    crop: Crop | Box | None = None,
    mirror: bool = False,
    effect: Effect | None = None,
) -> dict:
    """Leave a choice for ``RenderClip``, or apply it now if the frames are decoded already."""
    if 'imgs' in results:
        return _apply_now(results, crop, mirror, effect)
    if 'reader' not in results or 'video_reader' in results:
        raise InputError(
            'A crop, flip or effect has no frames to work on. Put it after the transform that '
            'decodes them, or between OpenVideo and RenderClip.'
        )
    if crop:
        results['crop'] = crop
    elif effect:
        results['effects'] = [*results.get('effects', ()), effect]
    else:
        results['mirror'] = mirror
    return results


def render(
    frames: Sequence[np.ndarray], size: tuple[int, int], crop: Crop | Box | None, mirror: bool
) -> np.ndarray:
    """``(T, H, W, C)`` bytes, with one resize for each frame."""
    clip = np.empty((len(frames), *size, frames[0].shape[2]), np.uint8)
    for frame, out in zip(frames, clip, strict=True):
        resize(frame[crop.box(frame.shape, size)] if crop else frame, size[0], size[1], out)
        if mirror:
            cv2.flip(out, 1, dst=out)
    if mirror and clip.shape[3] == 2:  # flow to the left now goes to the right
        clip[..., 0] = 255 - clip[..., 0]
    return clip


def _apply_now(results: dict, crop: Crop | Box | None, mirror: bool, effect: Effect | None) -> dict:
    first = results['imgs'][0]
    if first.dtype != np.uint8 or first.shape[-1] not in (2, 3) or 'input_shape' in results:
        raise InputError('A crop, flip or effect needs frames as bytes. Put it before FormatShape.')
    size = first.shape[:2]
    if crop and 'read_inds' not in results:  # a later Resize sets the size
        size = first[crop.box(first.shape, (1, 1))].shape[:2]
    clip = render(results['imgs'], size, crop, mirror)
    results.update(imgs=list(effect(clip) if effect else clip), img_shape=size)
    if 'flow' in results:
        results['flow'] = render(results['flow'], size, crop, mirror)
    return results
