"""Decodes photos and videos to upright RGB arrays.

Videos are only ever read from start to end. Seeking returns the wrong frame, with no error, in
many real files.
"""

import os
from collections.abc import Container, Iterator
from pathlib import Path

# Read once, when OpenCV starts. Damaged files are reported by name instead.
os.environ.setdefault('OPENCV_FFMPEG_LOGLEVEL', '-8')
os.environ.setdefault('OPENCV_LOG_LEVEL', 'ERROR')

import cv2
import numpy as np
from PIL import Image, ImageOps

from ..errors import InputError

MAX_VIDEO_SIDE = 8192
MAX_VIDEO_FRAMES = 2_000_000
_DAMAGED_PACKETS_TO_SKIP = 50
_HIGHEST_REAL_RATE = 480


class VideoFile:
    """One pass over a video.

    Attributes:
        stated_frames: The header's count, which is often wrong, or 0 if it has none.
        frames_reached: How far the pass has come, in the header's frames. With a variable frame
            rate, that is more than were decoded.
    """

    def __init__(self, path: Path, threads: int = 1) -> None:
        options = [cv2.CAP_PROP_N_THREADS, threads]
        name = os.fsencode(path.absolute())
        self._capture = cv2.VideoCapture(name, cv2.CAP_FFMPEG, options)  # type: ignore[call-overload]
        if not self._capture.isOpened():
            raise InputError('no video stream can be opened in it')
        self._capture.set(cv2.CAP_PROP_ORIENTATION_AUTO, 1)
        self._rate = self._capture.get(cv2.CAP_PROP_FPS)
        # Some files give their clock's rate, such as 1,000, and the count is made up from it.
        count = self._capture.get(cv2.CAP_PROP_FRAME_COUNT)
        self.stated_frames = max(int(count), 0) if self._rate <= _HIGHEST_REAL_RATE else 0
        self.frames_reached = 0.0
        self.width = int(self._capture.get(cv2.CAP_PROP_FRAME_WIDTH))
        self.height = int(self._capture.get(cv2.CAP_PROP_FRAME_HEIGHT))
        if max(self.width, self.height) > MAX_VIDEO_SIDE:
            size = f'{self.width}x{self.height}'
            raise InputError(f'its frames are {size}, over the limit of {MAX_VIDEO_SIDE} a side')
        self._check_length(self.stated_frames)

    def frames(
        self, wanted: Container[int] | None = None, short_side: int | None = None
    ) -> Iterator[np.ndarray | None]:
        """One value per frame: its pixels, or ``None`` if it isn't among the ``wanted``."""
        index = 0
        try:
            while any(self._capture.grab() for _ in range(_DAMAGED_PACKETS_TO_SKIP)):
                self._check_length(index + 1)
                seconds = self._capture.get(cv2.CAP_PROP_POS_MSEC) / 1000
                self.frames_reached = max(index, seconds * self._rate) + 1
                if wanted is None or index in wanted:
                    if (frame := self._capture.retrieve()[1]) is None:
                        raise InputError(f'frame {index} cannot be turned into RGB')
                    yield cv2.cvtColor(shrink(frame, short_side), cv2.COLOR_BGR2RGB)
                else:
                    yield None
                index += 1
        finally:
            self._capture.release()

    @staticmethod
    def _check_length(frames: int) -> None:
        if frames > MAX_VIDEO_FRAMES:
            raise InputError(f'it is over the limit of {MAX_VIDEO_FRAMES:,} frames')


def read_image(path: Path, short_side: int | None = None) -> np.ndarray:
    """A photo as a viewer shows it: turned by its EXIF tag, with white behind transparency."""
    with Image.open(path) as file:
        if file.format == 'EPS':  # Pillow would run it as a program, with Ghostscript
            raise InputError('it is PostScript, not a photo')
        if short_side:
            file.draft('RGB', (short_side, short_side))
        image = ImageOps.exif_transpose(file)
    if image.mode.startswith('I'):  # 16-bit grey, which `convert` would clip to white
        image = Image.fromarray((np.asarray(image) >> 8).astype(np.uint8))
    if image.has_transparency_data:
        image = Image.alpha_composite(Image.new('RGBA', image.size, 'white'), image.convert('RGBA'))
    return shrink(np.asarray(image.convert('RGB')), short_side)


def shrink(frame: np.ndarray, short_side: int | None) -> np.ndarray:
    """Scale down, never up, until the shorter side is ``short_side``."""
    height, width = frame.shape[:2]
    if short_side is None or min(height, width) <= short_side:
        return frame
    scale = short_side / min(height, width)
    return resize(frame, round(height * scale), round(width * scale))


def resize(frame: np.ndarray, height: int, width: int, out: np.ndarray | None = None) -> np.ndarray:
    """Bilinear, after halving as often as fits: as clean as area averaging, and much faster."""
    while frame.shape[0] >= 2 * height and frame.shape[1] >= 2 * width:
        half = (frame.shape[1] // 2, frame.shape[0] // 2)
        frame = cv2.resize(frame[: 2 * half[1], : 2 * half[0]], half, interpolation=cv2.INTER_AREA)
    return cv2.resize(frame, (width, height), dst=out, interpolation=cv2.INTER_LINEAR)
