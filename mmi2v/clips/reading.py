"""Reads the frames of one segment for the transforms."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path

import numpy as np

from ..cores import usable_cores
from ..errors import InputError
from ..fileio.examine import examine, recall
from ..fileio.store import FrameStore
from ..fileio.windows import FrameChoice, with_window_frames
from ..structures.segment import Segment

_Read = Callable[[Segment, Sequence[int]], list[np.ndarray]]


@dataclass(frozen=True)
class ClipShape:
    """A config's ``clip``: the model's input. ``size`` is one side, or height and width."""

    frames: int = 1
    size: int | Sequence[int] = 224

    def __post_init__(self) -> None:
        if not all(isinstance(n, int) and n > 0 for n in (self.frames, *self.height_width)):
            raise InputError(f'clip needs whole numbers above 0, not {self.frames}, {self.size}.')

    @property
    def height_width(self) -> tuple[int, int]:
        if isinstance(self.size, list | tuple):
            return self.size[0], self.size[1]
        return self.size, self.size  # type: ignore[return-value]


@dataclass
class ClipReader:
    """The frames of one segment for all its views, of which none is decoded twice.

    Attributes:
        original: Decode the file itself, as final predictions do.
        features: The segment's cached steps by view, which then stand in for its frames.
    """

    segment: Segment
    store: FrameStore
    original: bool = False
    features: dict[str, np.ndarray] = field(default_factory=dict)
    _rgb: dict[int, np.ndarray] = field(default_factory=dict)
    _flow: dict[int, np.ndarray] = field(default_factory=dict)

    @property
    def length(self) -> int:
        return len(next(iter(self.features.values()))) if self.features else self.segment.length

    def frames(self, indices: np.ndarray) -> list[np.ndarray]:
        read = self.store.read_original if self.original else self.store.read
        return self._once(self._rgb, read, indices.tolist())

    def flow(self, indices: np.ndarray) -> list[np.ndarray]:
        return self._once(self._flow, self.store.read_flow, indices.tolist())

    def _once(
        self, known: dict[int, np.ndarray], read: _Read, indices: list[int]
    ) -> list[np.ndarray]:
        if new := sorted(set(indices) - known.keys()):
            known.update(zip(new, read(self.segment, new), strict=True))
        return [known[index] for index in indices]


def window_readers(
    segments: Iterable[Segment], store: FrameStore, choose: FrameChoice = range
) -> Iterator[ClipReader]:
    """Readers of the original files. Those of a recording's windows are filled in one pass."""
    for segment, frames in with_window_frames(segments, store, choose):
        yield ClipReader(segment, store, original=True, _rgb=frames)


def map_ahead(
    pool: Executor, function: Callable[[ClipReader], np.ndarray], readers: Iterable[ClipReader]
) -> Iterator[np.ndarray]:
    """It takes only a few readers at a time, since together they may hold hours of frames."""
    return pool.map(function, readers, buffersize=2 * usable_cores())


def open_stock_sample(results: dict, store: FrameStore) -> ClipReader:
    """A reader for the file that ``VideoDataset``, ``RawframeDataset`` or the API has named."""
    if 'frame_dir' in results:
        path = Path(results['frame_dir']).absolute()
        offset = results.get('offset', 0)
        segment = Segment(path.name, path, offset=offset, frames=results['total_frames'])
    else:
        path = Path(results['filename']).absolute()
        segment = Segment(path.name, path)
    segment = recall(segment, store) or examine(segment, store, _no_heartbeat)
    if not segment.is_readable:
        raise InputError(f'{path} is unreadable: {segment.note}')
    return _shared_reader(segment, store)


@lru_cache(maxsize=1)  # a sample's branches come one after another
def _shared_reader(segment: Segment, store: FrameStore) -> ClipReader:
    return ClipReader(segment, store)


def _no_heartbeat() -> None:
    pass
