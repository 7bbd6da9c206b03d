"""The frame store: each video decoded once, for every stage, view and run to share."""

import hashlib
import json
import os
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import numpy as np

from ..errors import InputError
from ..structures.segment import Segment
from .cache import cache_folder
from .decode import VideoFile, read_image, shrink
from .flow import unpack_flow
from .packs import read_pack
from .raw_frames import find_raw_frames

Media = Segment  # until the engine is rebuilt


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
    """

    folder: Path
    keeps_frames: bool = True
    short_side: int = 256
    quality: int = 90
    flow_method: str | None = None

    def __post_init__(self) -> None:
        for key, lowest, highest in (('short_side', 1, 65_500), ('quality', 1, 100)):
            if not isinstance(value := getattr(self, key), int) or not lowest <= value <= highest:
                raise InputError(
                    f'frame_store.{key} must be a whole number from {lowest} to {highest}, '
                    f'not {value!r}.'
                )

    @classmethod
    def at(cls, folder: str | os.PathLike | None = None, **settings: object) -> 'FrameStore':
        return cls(cache_folder(folder), **settings)  # type: ignore[arg-type]

    def frames_path(self, digest: str) -> Path:
        return self._path('frames', f'{digest}-{self.short_side}-{self.quality}.pack')

    def flow_path(self, digest: str) -> Path:
        return self._path('flow', f'{digest}-{self.short_side}-{self.flow_method}.pack')

    def facts_path(self, key: str) -> Path:
        return self._path('facts', f'{key}.json')

    def features_path(self, key: str) -> Path:
        return self._path('features', f'{key}.npy')

    def _path(self, kind: str, name: str) -> Path:
        return self.folder.joinpath(kind, name[:2], name)

    def read(self, segment: Segment, indices: Sequence[int]) -> list[np.ndarray]:
        """RGB frames at ascending ``indices``."""
        if self.keeps_frames and segment.kind != 'raw':
            return read_pack(self.frames_path(pack_key(segment)), indices)
        return self.read_original(segment, indices)

    def read_original(self, segment: Segment, indices: Sequence[int]) -> list[np.ndarray]:
        """Like :meth:`read`, without the loss that the store's JPEG brings."""
        try:
            if segment.kind == 'image':
                return [read_image(segment.path, self.short_side) for _ in indices]
            if segment.kind == 'raw':
                names = find_raw_frames(segment.path).rgb_names(segment.offset, segment.frames)
                paths = (segment.path / names[index] for index in indices)
                return [read_image(path, self.short_side) for path in paths]
            stream = VideoFile(segment.path).frames(set(indices), self.short_side)
            upto = enumerate(islice(stream, max(indices) + 1))
            frames = {index: frame for index, frame in upto if frame is not None}
            return [frames[index] for index in indices]
        except (OSError, InputError) as error:
            raise InputError(f'{segment.path} can no longer be read: {error}') from error
        except LookupError as error:
            raise InputError(
                f'{segment.path} changed during the run. Run the command again.'
            ) from error

    def read_flow(self, segment: Segment, indices: Sequence[int]) -> list[np.ndarray]:
        """``(H, W, 2)`` flow from each of those frames to the next."""
        if segment.kind == 'raw' and (raw := find_raw_frames(segment.path)).flow_x:
            flow = (raw.read_flow(index, segment.offset) for index in indices)
            return [shrink(frame, self.short_side) for frame in flow]
        packed = read_pack(self.flow_path(pack_key(segment)), indices, grey=True)
        return list(map(unpack_flow, packed))
