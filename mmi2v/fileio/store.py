"""The frame store: each video decoded once, for every stage, view and run to share."""

import hashlib
import json
import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from ..errors import InputError
from ..structures.segment import Segment
from .cache import cache_folder, is_writable, read_array, spare_folder
from .decode import read_image, shrink
from .flow import unpack_flow
from .frame_index import FrameIndex
from .packs import as_packed, has_pack, read_pack
from .playhead import Playhead
from .raw_frames import find_raw_frames

# Part of every entry's name. Raise it when a file would decode to other frames than before.
_DECODER_VERSION = 2


def digest_of(content: object) -> str:
    """A short name for any JSON-like value."""
    text = json.dumps(content, sort_keys=True, default=str)
    return hashlib.sha256(text.encode()).hexdigest()[:32]


def pack_key(segment: Segment) -> str:
    """Names a segment's frames. An animated GIF has a single one under a photo's name."""
    return segment.digest + '-gif' * (segment.path.suffix.lower() == '.gif')


@dataclass(frozen=True)
class FrameStore:
    """Serves frame ``k`` of any segment, at most ``short_side`` pixels on its shorter side.

    Attributes:
        keeps_frames: If off, every read decodes the original file.
        flow_method: How to compute flow for media that come without it. ``None`` needs no flow.
        spare: Where new entries go, if ``folder`` cannot be written.
    """

    folder: Path
    keeps_frames: bool = True
    short_side: int = 256
    quality: int = 90
    flow_method: str | None = None
    spare: Path | None = field(default=None, compare=False, repr=False)

    def __post_init__(self) -> None:
        for key, lowest, highest in (('short_side', 1, 65_500), ('quality', 1, 100)):
            if not isinstance(value := getattr(self, key), int) or not lowest <= value <= highest:
                raise InputError(
                    f'frame_store.{key} must be a whole number from {lowest} to {highest}, '
                    f'not {value!r}.'
                )

    @classmethod
    def at(cls, folder: str | os.PathLike | None = None, **settings: object) -> FrameStore:
        chosen = cache_folder(folder)
        spare = None if is_writable(chosen) else spare_folder(chosen)
        return cls(chosen, spare=spare, **settings)  # type: ignore[arg-type]

    def frames_path(self, digest: str) -> Path:
        return self._path('frames', f'{digest}-{self.short_side}-{self.quality}', 'pack')

    def flow_path(self, digest: str) -> Path:
        return self._path('flow', f'{digest}-{self.short_side}-{self.flow_method}', 'pack')

    def facts_path(self, key: str) -> Path:
        return self._path('facts', key, 'json')

    def index_path(self, digest: str) -> Path:
        return self._path('facts', f'{digest}-index', 'npy')

    def features_path(self, key: str) -> Path:
        return self._path('features', key, 'npy')

    def writable(self, entry: Path) -> Path:
        """Where to write the entry that one of the methods above has named."""
        return Path(self.spare or self.folder, *entry.parts[-3:])

    def _path(self, part: str, key: str, suffix: str) -> Path:
        entry = self.folder.joinpath(part, key[:2], f'{key}-d{_DECODER_VERSION}.{suffix}')
        if self.spare and (self.writable(entry).exists() or not os.path.exists(entry)):
            return self.writable(entry)
        return entry

    def frame_index(self, segment: Segment) -> FrameIndex | None:
        """The index of the segment's whole video, if the cache has it."""
        rows = read_array(self.index_path(segment.file_digest or segment.digest))
        return None if rows is None else FrameIndex(rows)

    def lacks_frames(self, segment: Segment) -> bool:
        return self._keeps(segment) and not has_pack(self.frames_path(pack_key(segment)))

    def _keeps(self, segment: Segment) -> bool:
        """Raw frames are read where they lie, and hours of windows would fill the disk."""
        return self.keeps_frames and segment.kind != 'raw' and not segment.is_window

    def lacks_flow(self, segment: Segment) -> bool:
        if not self.flow_method or (segment.kind == 'raw' and find_raw_frames(segment.path).flow_x):
            return False
        return not has_pack(self.flow_path(pack_key(segment)))

    def read(self, segment: Segment, indices: Sequence[int]) -> list[np.ndarray]:
        """RGB frames at ascending ``indices``, which count from the segment's first."""
        if not self._keeps(segment):
            return self.read_original(segment, indices)
        path = self.frames_path(pack_key(segment))
        if (frames := read_pack(path, indices)) is not None:
            return frames
        _discard(path)
        return [as_packed(frame, self.quality) for frame in self.read_original(segment, indices)]

    def read_original(self, segment: Segment, indices: Sequence[int]) -> list[np.ndarray]:
        """Like :meth:`read`, without the loss that the store's JPEG brings."""
        with naming_a_lost_file(segment.path):
            if segment.kind == 'image':
                return [read_image(segment.path, self.short_side) for _ in indices]
            if segment.kind == 'raw':
                names = find_raw_frames(segment.path).rgb_names(segment.offset, segment.frames)
                paths = (segment.path / names[index] for index in indices)
                return [read_image(path, self.short_side) for path in paths]
            with Playhead(segment.path, self.frame_index(segment)) as playhead:
                return [playhead.picture(segment.offset + at, self.short_side) for at in indices]

    def read_flow(self, segment: Segment, indices: Sequence[int]) -> list[np.ndarray]:
        """``(H, W, 2)`` flow from each of those frames to the next."""
        if segment.kind == 'raw' and (raw := find_raw_frames(segment.path)).flow_x:
            flow = (raw.read_flow(index, segment.offset) for index in indices)
            return [shrink(frame, self.short_side) for frame in flow]
        path = self.flow_path(pack_key(segment))
        if (packed := read_pack(path, indices, grey=True)) is None:
            _discard(path)
            raise InputError(
                f'The cached flow of {segment.name} was damaged or removed during the run. Run the '
                'command again, and it is made anew.'
            )
        return list(map(unpack_flow, packed))


@contextmanager
def naming_a_lost_file(path: Path) -> Iterator[None]:
    """For reading a file that was sound when it was examined."""
    try:
        yield
    except (OSError, InputError) as error:
        raise InputError(f'{path} can no longer be read: {error}') from error
    except IndexError as error:
        raise InputError(f'{path} changed during the run. Run the command again.') from error


def _discard(entry: Path) -> None:
    """Remove a damaged entry, so that the next scan makes it again."""
    with suppress(OSError):
        entry.unlink()
