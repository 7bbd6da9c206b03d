"""Cuts long recordings into overlapping windows of time, and reads those in one pass."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import groupby

import numpy as np

from ..errors import InputError
from ..structures.segment import Segment
from .frame_index import FrameIndex
from .items import timed_name, untimed_name
from .playhead import Playhead
from .spans import cut
from .store import FrameStore, naming_a_lost_file

# From a segment's length, the indices of the frames that will be read.
FrameChoice = Callable[[int], Iterable[int]]


@dataclass(frozen=True)
class WindowSettings:
    """A config's ``windows``. Times are in seconds.

    Attributes:
        longer_than: A video that lasts longer is a recording. Any other is one clip.
        seconds: How long a window lasts.
        step: The time from one window's start to the next one's.
        most_to_adapt: Adapting takes at most this many windows, evenly spread. All get a label.
    """

    longer_than: float = 12
    seconds: float = 2
    step: float = 1
    most_to_adapt: int = 2000

    def __post_init__(self) -> None:
        times = (self.step, self.seconds, self.longer_than)
        are_numbers = all(isinstance(value, int | float) for value in times)
        if not are_numbers or not 0 < self.step <= self.seconds <= self.longer_than:
            raise InputError(
                'windows needs seconds with 0 < step <= seconds <= longer_than, not '
                f'{self.step}, {self.seconds} and {self.longer_than}.'
            )
        if not isinstance(self.most_to_adapt, int) or self.most_to_adapt < 1:
            raise InputError('windows.most_to_adapt must be a whole number above 0.')

    def is_recording(self, video: Segment) -> bool:
        return video.is_readable and video.seconds > self.longer_than


@dataclass(frozen=True)
class Recording:
    """A video's windows in time order, blank ones too, and the times of its hard cuts."""

    windows: list[Segment]
    cuts: list[float]


def cut_into_windows(video: Segment, index: FrameIndex, settings: WindowSettings) -> Recording:
    """``video`` is an examined video, or a segment of one, and ``index`` is its file's."""
    times = index.times[video.offset : video.offset + video.length + 1]
    first = times[0]
    last_start = times[-1] - settings.seconds
    # Only steps in which a frame starts, or a stamp that is a year out would make millions.
    steps = np.unique(((times[:-1] - first) / settings.step + 1e-6).astype(np.int64))
    starts = first + settings.step * steps
    starts = np.append(starts[starts < last_start - settings.step / 2], last_start)
    whole = replace(video, digest=video.file_digest or video.digest, note='')
    name = untimed_name(video.name)
    windows = []
    for start in starts.round(3).tolist():
        end = round(start + settings.seconds, 3)
        wanted = Segment(
            timed_name(name, start, end), video.path, video.origin, start=start, end=end
        )
        windows.append(replace(cut(wanted, whole, index), is_window=True))
    return Recording(windows, [time for time in index.cuts.tolist() if first < time < times[-1]])


def with_window_frames(
    segments: Iterable[Segment], store: FrameStore, choose: FrameChoice = range
) -> Iterator[tuple[Segment, dict[int, np.ndarray]]]:
    """Each segment and, if it is a window, its chosen frames by index. Others get none.

    A recording whose windows come in order is decoded once, with one window's frames held.
    """
    for path, group in groupby(segments, lambda segment: segment.is_window and segment.path):
        if not path:
            yield from ((segment, {}) for segment in group)
            continue
        windows = list(group)
        with naming_a_lost_file(path), Playhead(path, store.frame_index(windows[0])) as playhead:
            wanted = {at for window in windows for at in positions_of(window, choose)}
            held: dict[int, np.ndarray] = {}
            for window in windows:
                # Later windows' frames too, for which the playhead would have to go back.
                held = {
                    at: held[at] if at in held else playhead.picture(at, store.short_side)
                    for at in range(window.offset, window.offset + window.length)
                    if at in wanted
                }
                yield window, {at: held[window.offset + at] for at in choose(window.length)}


def positions_of(segment: Segment, choose: FrameChoice) -> set[int]:
    """Where the segment's chosen frames are in its file."""
    return {segment.offset + at for at in choose(segment.length)}
