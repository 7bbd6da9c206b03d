"""What one pass over a video learns about each of its frames."""

import zlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

import av
import cv2
import numpy as np

from .video import VideoFile

ROW = np.dtype(
    [
        ('stamp', '<f8'),  # in seconds
        ('checksum', '<u4'),
        ('is_key', '?'),  # decoding can start here
        ('is_damaged', '?'),  # the decoder met errors on the way here
        ('colour', '<i2', 3),  # if it has only one
        ('change', '<f2'),  # the mean difference from the frame before, in levels of 255
    ]
)

_MANY_COLOURS = (-1, -1, -1)
_ONE_COLOUR_SPREAD = 2  # levels of 255. Footage that is merely very dark has several times this.
_MOST_REORDERED = 16  # frames. A stamp that goes further back restarts the clock.
_TIME_TOLERANCE = 1e-3
# At a hard cut, the picture changes this many times as much as at any frame near it.
_CUT_RATIO = 2
_CUT_NEIGHBOURS = 4
_LEAST_CUT_LEVELS = 10


@dataclass(frozen=True)
class FrameIndex:
    """A ``ROW`` for each of a video's frames, in the order in which they decode."""

    rows: np.ndarray

    @classmethod
    def of_stamps(cls, stamps: np.ndarray) -> FrameIndex:
        """An index of frames that are yet to be seen."""
        rows = np.zeros(len(stamps), ROW)
        rows['stamp'] = stamps
        rows['colour'] = _MANY_COLOURS
        return cls(rows)

    def __len__(self) -> int:
        return len(self.rows)

    @property
    def seconds(self) -> float:
        return float(self.times[-1] - self.times[0])

    @cached_property
    def times(self) -> np.ndarray:
        """When each frame starts, and then when the last ends, in ascending seconds."""
        stamps = self.rows['stamp']
        # Joined streams restart their clock. AVI stamps B-frames in the order of storage.
        jumps = np.diff(stamps)
        reordering = _MOST_REORDERED * np.median(np.abs(jumps)) if len(jumps) else 0
        resets = np.flatnonzero(jumps < -reordering) + 1
        steps = np.concatenate([np.diff(np.sort(run)) for run in np.split(stamps, resets)])
        usual_step = np.median(steps) if len(steps) else 0.04
        steps = np.insert(steps, resets - np.arange(len(resets)) - 1, usual_step)
        return max(stamps[0], 0) + np.cumsum(np.r_[0, steps, usual_step])

    @cached_property
    def cuts(self) -> np.ndarray:
        """The times of hard cuts."""
        change = self.rows['change']
        padded = np.pad(change, _CUT_NEIGHBOURS)
        is_cut = change >= _LEAST_CUT_LEVELS
        for shift in range(2 * _CUT_NEIGHBOURS + 1):
            if shift != _CUT_NEIGHBOURS:
                is_cut &= change > _CUT_RATIO * padded[shift : shift + len(change)]
        return self.times[:-1][is_cut]

    def frame_at(self, seconds: float) -> int:
        """The frame that is on screen at that time, or the number of frames if it is over."""
        return max(int(np.searchsorted(self.times, seconds + _TIME_TOLERANCE)) - 1, 0)

    def frames_before(self, seconds: float) -> int:
        """How many frames start before that time."""
        return int(np.searchsorted(self.times[:-1], seconds - _TIME_TOLERANCE))

    def only_colour(self, offset: int, length: int) -> np.ndarray | None:
        """The RGB colour of a stretch that shows nothing else."""
        colours = self.rows['colour'][offset : offset + length]
        is_blank = colours.min() >= 0 and np.ptp(colours, axis=0).max() <= _ONE_COLOUR_SPREAD
        return colours[0] if is_blank else None

    def key_frames_up_to(self, position: int) -> np.ndarray:
        return self._key_frames[: np.searchsorted(self._key_frames, position, 'right')]

    def find_key_frame(self, video: VideoFile, frame: av.VideoFrame) -> int | None:
        """The position of a key frame that a seek came upon, if there is no doubt about it."""
        keys = self.rows[self._key_frames]
        is_same = (keys['stamp'] == video.seconds_of(frame)) & (
            keys['checksum'] == checksum_of(video, frame)
        )
        return int(self._key_frames[is_same][0]) if is_same.sum() == 1 else None

    @cached_property
    def _key_frames(self) -> np.ndarray:
        return np.flatnonzero(self.rows['is_key'])


def checksum_of(video: VideoFile, frame: av.VideoFrame) -> int:
    return zlib.crc32(video.painter.glance(frame).data)


def rows_of(
    video: VideoFile, frames: Iterable[av.VideoFrame], first_stamp: float = 0
) -> Iterator[tuple[av.VideoFrame, np.ndarray]]:
    """Each of the video's ``frames`` with its row. A frame with no stamp follows the one before."""
    expected_stamp = first_stamp
    previous = None
    for frame in frames:
        stamp = video.seconds_of(frame)
        is_key = frame.key_frame and not np.isnan(stamp)
        stamp = expected_stamp if np.isnan(stamp) else stamp
        expected_stamp = stamp + 1 / video.rate
        glance = video.painter.glance(frame)
        change = 0 if previous is None else cv2.norm(glance, previous, cv2.NORM_L1) / glance.size
        previous = glance.copy()
        # The glance may miss a small object, so it only rules frames out.
        is_flat = _is_flat(glance) and _is_flat(video.painter.paint(frame))
        colour = glance[0, 0] if is_flat else _MANY_COLOURS
        is_damaged = video.damaged > 0
        video.damaged = 0
        checksum = zlib.crc32(glance.data)
        yield frame, np.array((stamp, checksum, is_key, is_damaged, colour, change), ROW)


def _is_flat(pixels: np.ndarray) -> bool:
    return all(np.ptp(pixels[..., channel]) <= _ONE_COLOUR_SPREAD for channel in range(3))
