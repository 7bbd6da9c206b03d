"""Turns a decoder's frames into the pictures that a player shows."""

from functools import cache

import av
import cv2
import numpy as np
from av.video.reformatter import VideoReformatter

from .decode import resize

# Scaling to an even width leaves pixels this far from square, which no one can see.
_SQUARE_ENOUGH = 0.02
_MOST_STRETCH = 8
_GLANCE_SIDE = 32

# Transfer functions, as ITU-T H.273 numbers them.
_UNSPECIFIED = 2
_PQ = 16
_HLG = 18
_SDR_WHITE_NITS = 203  # ITU-R BT.2408
_HLG_PEAK_NITS = 1000
_HIGHLIGHT_KNEE = 0.8
_BT2020_TO_BT709 = np.array(
    [[1.6605, -0.5876, -0.0728], [-0.1246, 1.1329, -0.0083], [-0.0182, -0.1006, 1.1187]], np.float32
)


class Painter:
    """The conversion of one video's frames to upright SDR RGB with square pixels.

    Every picture gets the size of the ``first`` frame's, even if the stream changes its own.
    """

    def __init__(self, first: av.VideoFrame, pixel_aspect: float) -> None:
        self._stored_size = (first.height, first.width)
        is_plausible = 1 / _MOST_STRETCH <= pixel_aspect <= _MOST_STRETCH
        is_stretched = is_plausible and abs(pixel_aspect - 1) > _SQUARE_ENOUGH
        self._pixel_aspect = pixel_aspect if is_stretched else 1
        self._turn = _turn_of(first)
        self._converter = VideoReformatter()
        self._sampler = VideoReformatter()

    def paint(self, frame: av.VideoFrame, short_side: int | None = None) -> np.ndarray:
        """``(H, W, 3)`` bytes, scaled down, never up, to ``short_side``."""
        size = self._size(short_side)
        is_hdr = frame.color_trc in (_PQ, _HLG)
        layout = 'rgb48le' if is_hdr else 'rgb24'
        converted = self._converter.reformat(
            _convertible(frame), format=layout, interpolation='BICUBIC', threads=1
        )
        pixels: np.ndarray = converted.to_ndarray()
        if frame.interlaced_frame:  # blends the two fields, whose combing would alias
            pixels = cv2.GaussianBlur(pixels, (1, 3), 0)
        if pixels.shape[:2] != size:
            pixels = resize(pixels, *size)
        if is_hdr:
            pixels = _to_sdr(pixels, frame.color_trc)
        transposes, down, across = self._turn
        if transposes:
            pixels = pixels.swapaxes(0, 1)
        return np.ascontiguousarray(pixels[::down, ::across])

    def glance(self, frame: av.VideoFrame) -> np.ndarray:
        """A coarse grid of the frame's pixels, which costs far less than its picture."""
        sampled = self._sampler.reformat(
            _convertible(frame),
            _GLANCE_SIDE,
            _GLANCE_SIDE,
            'rgb24',
            interpolation='POINT',
            threads=1,
        )
        return np.ascontiguousarray(sampled.to_ndarray())

    def _size(self, short_side: int | None) -> tuple[int, int]:
        height = self._stored_size[0]
        width = self._stored_size[1] * self._pixel_aspect
        scale = min(short_side / min(height, width), 1) if short_side else 1
        return round(height * scale), max(round(width * scale), 1)


def _convertible(frame: av.VideoFrame) -> av.VideoFrame:
    """FFmpeg 8's converter refuses rare transfer functions, though it applies none."""
    if frame.color_trc not in (_PQ, _HLG):
        frame.color_trc = _UNSPECIFIED
    return frame


def _turn_of(frame: av.VideoFrame) -> tuple[bool, int, int]:
    """Whether the display matrix swaps the axes, and its direction along rows and columns."""
    matrix = frame.side_data.get('DISPLAYMATRIX')
    if matrix is None:
        return False, 1, 1
    numbers = np.frombuffer(matrix, np.int32)  # type: ignore[call-overload]
    (x_to_x, x_to_y), (y_to_x, y_to_y) = numbers.reshape(3, 3)[:2, :2]
    transposes = bool(abs(x_to_y) > abs(x_to_x))
    down, across = (x_to_y, y_to_x) if transposes else (y_to_y, x_to_x)
    return transposes, -1 if down < 0 else 1, -1 if across < 0 else 1


def _to_sdr(pixels: np.ndarray, transfer: int) -> np.ndarray:
    """16-bit BT.2020 HDR to 8-bit BT.709. What is brighter than paper white rolls off."""
    light = cv2.transform(_light_of_levels(transfer)[pixels], _BT2020_TO_BT709).clip(0)
    room = 1 - _HIGHLIGHT_KNEE
    highlights = room * np.tanh((light - _HIGHLIGHT_KNEE).clip(0) / room)
    shown = np.minimum(light, _HIGHLIGHT_KNEE) + highlights
    return (255 * shown ** (1 / 2.4)).round().astype(np.uint8)


@cache
def _light_of_levels(transfer: int) -> np.ndarray:
    """The light of each 16-bit level by ITU-R BT.2100, where 1 is SDR's white."""
    signal = np.linspace(0, 1, 2**16)
    if transfer == _PQ:
        root = signal ** (1 / 78.84375)
        ratio = (root - 0.8359375).clip(0) / (18.8515625 - 18.6875 * root)
        nits = 10_000 * ratio ** (1 / 0.1593017578125)
    else:
        bright = (np.exp((signal - 0.55991073) / 0.17883277) + 0.28466892) / 12
        scene = np.where(signal <= 0.5, signal**2 / 3, bright)
        nits = _HLG_PEAK_NITS * scene**1.2
    return (nits / _SDR_WHITE_NITS).astype(np.float32)
