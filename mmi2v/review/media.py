"""Makes pictures and short films that any browser plays, from a run's own files alone.

No file is ever sent as it is. Each is first recognised by its content, and then decoded.
"""

import io
import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache
from pathlib import Path

import av
import numpy as np

from ..errors import InputError
from ..fileio.examine import examine, recall
from ..fileio.frame_index import FrameIndex
from ..fileio.identity import identify, state_of
from ..fileio.playhead import Playhead
from ..fileio.store import FrameStore, naming_a_lost_file
from ..structures.segment import Segment
from ..visualization.catalogue import file_of
from ..visualization.pictures import cover_frame, jpeg

_SHORT_SIDE = 360
_STILL_SIDE = 480
_PIECE_SECONDS = 8
_RAW_FRAME_RATE = 25
_SHORTEST_FRAME_SECONDS = 1 / 31
_BITS_PER_PIXEL = 12  # in each second
_TICK = Fraction(1, 1000)


@dataclass(frozen=True)
class Film:
    """A segment's time, in equal pieces that are short enough to make while a person waits."""

    start: float
    seconds: float

    @classmethod
    def of(cls, segment: Segment) -> Film:
        return cls(segment.first_second, segment.seconds or segment.length / _RAW_FRAME_RATE)

    @property
    def pieces(self) -> int:
        return max(round(self.seconds / _PIECE_SECONDS), 1)

    def bounds(self, piece: int) -> tuple[float, float]:
        length = self.seconds / self.pieces
        return self.start + piece * length, self.start + (piece + 1) * length


class Media:
    """The reader of a run's files.

    Args:
        cache_dir: The run's own cache, which is used if it is on this machine.
    """

    def __init__(self, cache_dir: str | None) -> None:
        is_here = cache_dir and Path(cache_dir, 'facts').is_dir()
        self._store = FrameStore.at(
            cache_dir if is_here else None, keeps_frames=False, short_side=_SHORT_SIDE
        )
        self._digests = lru_cache(maxsize=4096)(self._read_digests)
        self._index = lru_cache(maxsize=8)(self._read_index)
        self._piece = lru_cache(maxsize=32)(self._make_piece)

    def fault_of(self, segment: Segment) -> str:
        """Why the segment can't be shown, if it can't."""
        item = _whole(segment)
        if not (item.path.is_dir() if segment.kind == 'raw' else item.path.is_file()):
            return f'It is no longer at {item.path}.'
        try:
            digests = self._digests(item, state_of(item, False, _no_heartbeat))
        except (InputError, OSError) as error:
            return f'{item.path} cannot be read: {error}.'
        return '' if file_of(segment) in digests else f'{item.path} has changed since the run.'

    def still(self, segment: Segment, seconds: float | None = None) -> bytes:
        """A JPEG of the frame at that time, or of one that stands for the segment."""
        self._require(segment)
        if seconds is None:
            position = cover_frame(segment)
        else:
            position = _frame_at(self._times(segment), seconds)
        return jpeg(next(self._frames(segment, [position])), _STILL_SIDE)

    def piece(self, segment: Segment, number: int) -> bytes:
        """A piece of the segment's film, as silent WebM that starts at 0."""
        self._require(segment)
        if number not in range(Film.of(segment).pieces):
            raise InputError(f'{segment.name} has no piece {number}.')
        return self._piece(segment, number)

    def _require(self, segment: Segment) -> None:
        if fault := segment.note if not segment.is_readable else self.fault_of(segment):
            raise InputError(fault)

    def _make_piece(self, segment: Segment, number: int) -> bytes:
        start, end = Film.of(segment).bounds(number)
        times = self._times(segment)
        first = _frame_at(times, start)
        shown = {first: 0.0}
        latest = start
        for position in range(first + 1, int(np.searchsorted(times, end - 0.002))):
            if times[position] - latest >= _SHORTEST_FRAME_SECONDS:
                latest = times[position]
                shown[position] = latest - start
        return _encode(zip(shown.values(), self._frames(segment, shown), strict=True), end - start)

    def _times(self, segment: Segment) -> np.ndarray:
        """When each of the segment's frames starts."""
        if segment.kind != 'video':
            return np.arange(segment.length) / _RAW_FRAME_RATE
        times = self._index(_whole(segment), file_of(segment)).times
        return times[segment.offset : segment.offset + segment.length]

    def _frames(self, segment: Segment, positions: Iterable[int]) -> Iterator[np.ndarray]:
        if segment.kind != 'video':
            yield from (self._store.read_original(segment, [at])[0] for at in positions)
            return
        index = self._index(_whole(segment), file_of(segment))
        with naming_a_lost_file(segment.path), Playhead(segment.path, index) as playhead:
            yield from (playhead.picture(segment.offset + at, _SHORT_SIDE) for at in positions)

    def _read_digests(self, item: Segment, _state: str) -> list[str]:
        if (known := recall(item, self._store)) and not item.path.is_dir():
            return [known.digest]
        # Raw frames have another digest in a run that reads their flow.
        flows = (False, True) if item.path.is_dir() else (False,)
        return [identify(item, with_flow, _no_heartbeat).digest for with_flow in flows]

    def _read_index(self, item: Segment, digest: str) -> FrameIndex:
        known = Segment(item.name, item.path, digest=digest)
        index = self._store.frame_index(known)
        if index is None:  # the cache has been emptied
            examine(item, self._store, _no_heartbeat)
            index = self._store.frame_index(known)
        if index is None:
            raise InputError(f'{item.path} can no longer be decoded.')
        return index


def _whole(segment: Segment) -> Segment:
    """What the segment's ``file_of`` digest is of."""
    if segment.kind == 'raw':
        return Segment('', segment.path, offset=segment.offset, frames=segment.frames)
    return Segment('', segment.path)


def _frame_at(times: np.ndarray, seconds: float) -> int:
    return max(int(np.searchsorted(times, seconds + 1e-3)) - 1, 0)


def _encode(frames: Iterable[tuple[float, np.ndarray]], seconds: float) -> bytes:
    """VP8, since every browser has it. The last frame is repeated to last until the end."""
    file = io.BytesIO()
    with av.open(file, 'w', format='webm') as container:
        options = {'deadline': 'realtime', 'cpu-used': '-12', 'lag-in-frames': '0', 'g': '30'}
        stream = container.add_stream('libvpx', rate=30, options=options)
        assert isinstance(stream, av.VideoStream)
        codec = stream.codec_context
        codec.time_base = _TICK
        codec.thread_count = 1

        def add(picture: np.ndarray, stamp: int) -> None:
            if not codec.is_open:
                codec.height, codec.width = picture.shape[:2]
                codec.bit_rate = max(_BITS_PER_PIXEL * codec.height * codec.width, 500_000)
            frame = av.VideoFrame.from_ndarray(picture, 'rgb24')
            frame.pts = stamp
            frame.time_base = _TICK
            container.mux(stream.encode(frame))

        for time, picture in frames:
            stamp = round(time / _TICK)
            add(picture, stamp)
        add(picture, max(math.floor((seconds - _SHORTEST_FRAME_SECONDS) / _TICK), stamp + 1))
        container.mux(stream.encode())
    return file.getvalue()


def _no_heartbeat() -> None:
    pass
