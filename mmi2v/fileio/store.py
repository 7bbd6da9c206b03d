"""The frame store: each video decoded once, for every stage, view and run to share."""

import hashlib
import json
import os
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Literal

import numpy as np

from ..errors import InputError
from .cache import cache_folder
from .decode import VideoFile, read_image, shrink
from .flow import unpack_flow
from .items import Item
from .packs import read_pack
from .raw_frames import find_raw_frames

Kind = Literal['image', 'video', 'raw']


def digest_of(content: object) -> str:
    """A short name for any JSON-like value."""
    text = json.dumps(content, sort_keys=True, default=str)
    return hashlib.sha256(text.encode()).hexdigest()[:32]


@dataclass(frozen=True)
class Media:
    """An item that has been examined.

    Attributes:
        digest: Names its content, so copies share cache entries and changed files never do.
        frames: How many frames really decode. With none, ``note`` says why.
    """

    item: Item
    kind: Kind = 'video'
    digest: str = ''
    frames: int = 0
    note: str = ''

    @property
    def pack_key(self) -> str:
        """Names its frames. An animated GIF has a single one under a photo's name."""
        return self.digest + '-gif' * (self.item.path.suffix.lower() == '.gif')


@dataclass(frozen=True)
class FrameStore:
    """Serves frame ``k`` of any media, at most ``short_side`` pixels on its shorter side.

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

    def read(self, media: Media, indices: Sequence[int]) -> list[np.ndarray]:
        """RGB frames at ascending ``indices``."""
        if self.keeps_frames and media.kind != 'raw':
            return read_pack(self.frames_path(media.pack_key), indices)
        return self.read_original(media, indices)

    def read_original(self, media: Media, indices: Sequence[int]) -> list[np.ndarray]:
        """Like :meth:`read`, without the loss that the store's JPEG brings."""
        item = media.item
        try:
            if media.kind == 'image':
                return [read_image(item.path, self.short_side) for _ in indices]
            if media.kind == 'raw':
                names = find_raw_frames(item.path).rgb_names(item.offset, item.frames)
                paths = (item.path / names[index] for index in indices)
                return [read_image(path, self.short_side) for path in paths]
            stream = VideoFile(item.path).frames(set(indices), self.short_side)
            upto = enumerate(islice(stream, max(indices) + 1))
            frames = {index: frame for index, frame in upto if frame is not None}
            return [frames[index] for index in indices]
        except (OSError, InputError) as error:
            raise InputError(f'{item.path} can no longer be read: {error}') from error
        except LookupError as error:
            raise InputError(
                f'{item.path} changed during the run. Run the command again.'
            ) from error

    def read_flow(self, media: Media, indices: Sequence[int]) -> list[np.ndarray]:
        """``(H, W, 2)`` flow from each of those frames to the next."""
        if media.kind == 'raw' and (raw := find_raw_frames(media.item.path)).flow_x:
            flow = (raw.read_flow(index, media.item.offset) for index in indices)
            return [shrink(frame, self.short_side) for frame in flow]
        packed = read_pack(self.flow_path(media.pack_key), indices, grey=True)
        return list(map(unpack_flow, packed))
