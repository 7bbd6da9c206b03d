"""Transforms that make footage look more like the pictures that an encoder was trained on."""

import cv2
import numpy as np

from .rendering import Box, choose

_BLACK = 0.08  # of the brightest pixel, so that dark footage isn't taken for a border
_MOST_BORDER = 0.36  # on each side: a 9:16 picture in a 16:9 frame has 0.34
_QUIET_SHARE = 1 / 6
_THUMBNAIL_SIDE = 48
_LEAST_SPAN = 0.05  # a narrower range of levels is noise


class FrameAction:
    """A crop that leaves out black borders, and the quiet ends of a very wide or tall frame.

    A frame up to ``aspect`` stays whole. A longer one would have to be squeezed out of shape, so
    it is cut to that shape around its motion and detail, or wider if they are spread wider.
    """

    def __init__(self, aspect: float = 4 / 3) -> None:
        self.aspect = aspect

    def __call__(self, results: dict) -> dict:
        has_pixels = 'imgs' in results
        frames = results['imgs'] if has_pixels else results['reader'].frames(results['frame_inds'])
        grey = np.stack([cv2.cvtColor(frame, cv2.COLOR_RGB2GRAY) for frame in frames])
        brightest = grey.max(0)
        lit = brightest > _BLACK * brightest.max()
        rows = _inside_borders(lit)
        columns = _inside_borders(lit.T)
        picture = grey[:, rows, columns]
        if picture.shape[2] > self.aspect * picture.shape[1]:
            columns = _around_action(picture, self.aspect, columns.start)
        elif picture.shape[1] > self.aspect * picture.shape[2]:
            rows = _around_action(picture.swapaxes(1, 2), self.aspect, rows.start)
        return choose(results, crop=Box(rows, columns))


class RestoreLevels:
    """One tone curve for the clip, which stretches washed-out footage and lifts dark footage.

    Args:
        span: The share of the range from black to white that the clip should fill at least.
        mean: The least that its mean brightness should be, with white as 1.
    """

    def __init__(self, span: float = 0.8, mean: float = 0.35) -> None:
        self.span = span
        self.mean = mean

    def __call__(self, results: dict) -> dict:
        return choose(results, effect=self._restore)

    def _restore(self, clip: np.ndarray) -> np.ndarray:
        shares = np.bincount(clip[:, ::4, ::4].ravel(), minlength=256).astype(float)
        shares /= shares.sum()
        low, high = np.searchsorted(shares.cumsum(), (0.005, 0.995)) / 255
        span = max(high - low, _LEAST_SPAN)
        curve = np.linspace(0, 1, 256)
        if span < self.span:
            new_low = low * (1 - self.span) / (1 - span)
            curve = ((curve - low) * self.span / span + new_low).clip(0, 1)
        mean = max(float(shares @ curve), 1e-3)
        if mean < self.mean:
            curve **= np.log(self.mean) / np.log(mean)
        table = (255 * curve).round().astype(np.uint8)
        return cv2.LUT(clip.reshape(len(clip), -1), table).reshape(clip.shape)


def _inside_borders(lit: np.ndarray) -> slice:
    """The rows between two equal black borders. A border, unlike a night sky, ends in a line."""
    shares = lit.mean(1)
    rows = np.flatnonzero(shares > 0.02)
    border = int(min(rows[0], len(lit) - 1 - rows[-1])) if len(rows) else 0
    inside = shares[border : len(lit) - border]
    if border > _MOST_BORDER * len(lit) or max(inside[:4].max(), inside[-4:].max()) < 0.5:
        border = 0
    return slice(border, len(lit) - border)


def _around_action(picture: np.ndarray, aspect: float, offset: int) -> slice:
    """The columns to keep of grey ``(T, H, W)`` frames, counted from ``offset``."""
    height, width = picture.shape[1:]
    size = round(_THUMBNAIL_SIDE * width / height), _THUMBNAIL_SIDE
    small = np.stack([cv2.resize(frame, size, interpolation=cv2.INTER_AREA) for frame in picture])
    small = small.astype(float)
    motion = np.square(small[1::2] - small[:-1:2]).sum((0, 1))
    detail = np.square(np.diff(small, axis=1)).sum((0, 1)) + 1e-6
    # Without the floor, the noise of a still scene would count as much as motion.
    action = 2 * motion / (motion.sum() + 0.02 * detail.sum()) + detail / detail.sum()
    shares = np.append(0, action.cumsum() / action.sum())
    edges = np.linspace(0, width, len(shares))
    first, last = np.interp((_QUIET_SHARE, 1 - _QUIET_SHARE), shares, edges)
    kept = round(max(aspect * height, last - first))
    start = offset + int(np.clip(round((first + last - kept) / 2), 0, width - kept))
    return slice(start, start + kept)
