"""Takes the frames that a model needs from the pass that examines a video."""

from collections import Counter, deque
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import NamedTuple

import av
import numpy as np

from ..structures.segment import Segment
from .frame_index import FrameIndex
from .isolation import Heartbeat
from .video import VideoFile
from .windows import FrameChoice, WindowSettings, cut_into_windows, positions_of

Pictures = dict[int, np.ndarray]

_STAMP_TOLERANCE = 1e-4


@dataclass(frozen=True)
class FrameWish:
    """Which frames a model needs. It goes to the decoding processes, so ``choose`` must pickle."""

    choose: FrameChoice
    short_side: int
    windows: WindowSettings | None = None


class FrameTaker(NamedTuple):
    """Who wants frames. ``take`` gets a segment and the chosen ones that were at hand."""

    wish: FrameWish
    take: Callable[[Segment, Pictures], None]


class FrameTap:
    """Keeps the chosen frames of a clip, and sends each window of a recording as it ends.

    The choice depends on the video's length, which is foreseen from its packets. A wrong forecast
    costs a second pass and nothing else, as frames and windows are named by their true positions.
    """

    def __init__(self, wish: FrameWish, send: Callable[[Segment, Pictures], None]) -> None:
        self._wish = wish
        self._send = send
        self._stamps = np.empty(0)
        self._waiting: deque[Segment] = deque()
        self._uses: Counter[int] = Counter()
        self._held: Pictures = {}

    def foresee(self, whole: Segment, video: VideoFile, heartbeat: Heartbeat) -> None:
        self._stamps = video.packet_stamps(heartbeat)
        if not len(self._stamps):
            return
        index = FrameIndex.of_stamps(self._stamps)
        whole = replace(whole, length=len(index), seconds=index.seconds)
        if self._wish.windows and self._is_recording(whole):
            parts = cut_into_windows(whole, index, self._wish.windows).windows
            self._waiting.extend(part for part in parts if 0 < part.length < whole.length)
        for part in self._waiting or [whole]:
            heartbeat()
            self._uses.update(positions_of(part, self._wish.choose))

    def see(self, position: int, video: VideoFile, frame: av.VideoFrame, stamp: float) -> None:
        is_foreseen = position < len(self._stamps)
        is_on_time = is_foreseen and abs(stamp - self._stamps[position]) < _STAMP_TOLERANCE
        if self._waiting and not is_on_time:
            self._waiting.clear()
            self._uses.clear()
            self._held.clear()
        if self._uses[position]:
            self._held[position] = video.painter.paint(frame, self._wish.short_side)
        while self._waiting and self._waiting[0].offset + self._waiting[0].length <= position + 1:
            self._send_window(self._waiting.popleft())

    def finish(self, examined: Segment) -> None:
        if examined.is_readable and not self._is_recording(examined):
            self._send(examined, self._held)

    def _is_recording(self, video: Segment) -> bool:
        windows = self._wish.windows
        return windows is not None and windows.is_recording(video)

    def _send_window(self, window: Segment) -> None:
        positions = positions_of(window, self._wish.choose)
        if positions <= self._held.keys():  # a resumed pass has missed the first windows
            self._send(window, {at - window.offset: self._held[at] for at in positions})
        self._uses.subtract(positions)
        for at in positions:
            if not self._uses[at]:
                del self._uses[at]
                self._held.pop(at, None)
