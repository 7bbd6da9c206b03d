"""Decodes one item from start to end, and writes what the store keeps of it."""

import hashlib
import json
import os
import stat
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

import cv2
import numpy as np
from PIL import Image

from ..errors import InputError
from .atomic import FORMAT_VERSION, write_text
from .decode import VideoFile, read_image
from .flow import compute_flow
from .items import IMAGE_SUFFIXES, Item
from .packs import write_pack
from .raw_frames import find_raw_frames
from .store import FrameStore, Media, digest_of

Heartbeat = Callable[[], object]

_FLOW_QUALITY = 95
_STORED_BYTES_PER_PIXEL = 0.3


def recall(item: Item, store: FrameStore) -> Media | None:
    """What an earlier examination found, if the item is unchanged and its frames are stored."""
    try:
        facts = json.loads(store.facts_path(_state(item)).read_bytes())
    except (OSError, ValueError):
        return None
    media = Media(item, **facts)
    return None if _lacks_frames(media, store) or _lacks_flow(media, store) else media


def examine(item: Item, store: FrameStore, heartbeat: Heartbeat) -> Media:
    """Count the item's frames and store them. ``heartbeat`` is called while work goes on.

    A fault of the item comes back as a note. A fault of the store is raised.
    """
    try:
        state, media = _identify(item, heartbeat)
        frames, stated = _open(media, store, heartbeat, pixels=_lacks_frames(media, store))
        if _lacks_frames(media, store):
            count = write_pack(store.frames_path(media.digest), frames, store.quality)
        else:
            count = sum(1 for _ in frames)
        if not count:
            raise InputError('none of its frames can be decoded')
        note = f'cut short: {count} of {stated} frames decode' if count < 0.8 * stated - 2 else ''
        media = replace(media, frames=count, note=note)
        if _lacks_flow(media, store):
            frames, _ = _open(media, store, heartbeat, pixels=True)
            flow = compute_flow(frames, str(store.flow_method))
            write_pack(store.flow_path(media.digest), flow, _FLOW_QUALITY)
    except (InputError, cv2.error) as error:
        return Media(item, note=' '.join(str(error).split()))
    facts = dict(kind=media.kind, digest=media.digest, frames=media.frames, note=media.note)
    write_text(store.facts_path(state), json.dumps(facts), durable=False)
    return media


def estimate_stored_bytes(item: Item, store: FrameStore, heartbeat: Heartbeat) -> float:
    """About how much the store will take for an item, from its header alone."""
    pixels = 1.5 * store.short_side**2
    if item.path.is_dir():
        frames = item.frames or len(find_raw_frames(item.path).rgb)
        return frames * pixels * _STORED_BYTES_PER_PIXEL * _lacks_flow(Media(item, 'raw'), store)
    if item.path.suffix.lower() not in IMAGE_SUFFIXES:
        try:
            video = VideoFile(item.path)
        except InputError:
            return 0
        pixels = min(pixels, video.width * video.height) * video.stated_frames
    return pixels * _STORED_BYTES_PER_PIXEL * (store.keeps_frames + bool(store.flow_method))


def forget_folders() -> None:
    """Look at raw-frame folders afresh, as their files may have changed since the last scan."""
    _folder_state.cache_clear()


def _lacks_frames(media: Media, store: FrameStore) -> bool:
    is_kept = store.keeps_frames and media.kind != 'raw'
    return is_kept and not store.frames_path(media.digest).exists()


def _lacks_flow(media: Media, store: FrameStore) -> bool:
    if not store.flow_method or (media.kind == 'raw' and find_raw_frames(media.item.path).flow_x):
        return False
    return not store.flow_path(media.digest).exists()


def _state(item: Item) -> str:
    """Changes whenever the item does: ctime moves even if size and mtime are put back."""
    status = item.path.stat()
    if stat.S_ISDIR(status.st_mode):
        return digest_of([FORMAT_VERSION, _folder_state(item.path), item.offset, item.frames])
    times = (status.st_mtime_ns, status.st_ctime_ns)
    return digest_of([FORMAT_VERSION, item.path, status.st_ino, status.st_size, times])


@lru_cache(maxsize=256)
def _folder_state(folder: Path) -> str:
    files = sorted((entry.name, entry.stat()) for entry in os.scandir(folder))
    return digest_of([(name, status.st_size, status.st_mtime_ns) for name, status in files])


def _identify(item: Item, heartbeat: Heartbeat) -> tuple[str, Media]:
    try:
        state = _state(item)
        if item.path.is_dir():
            return state, Media(item, 'raw', state)
        content = hashlib.sha256()
        with item.path.open('rb') as file:
            while block := file.read(1 << 22):
                content.update(block)
                heartbeat()
            if not file.tell():
                raise InputError('the file is empty')
    except OSError as error:
        raise InputError(str(error.strerror).lower()) from error
    is_image = item.path.suffix.lower() in IMAGE_SUFFIXES
    return state, Media(item, 'image' if is_image else 'video', content.hexdigest()[:32])


def _open(
    media: Media, store: FrameStore, heartbeat: Heartbeat, pixels: bool
) -> tuple[Iterator, int]:
    """The media's frames, and how many it claims to have."""
    item = media.item
    frames: Iterable
    if media.kind == 'video':
        video = VideoFile(item.path)
        frames, stated = video.frames(None if pixels else (), store.short_side), video.stated_frames
    elif media.kind == 'image':
        frames, stated = _read_images([item.path], store.short_side), 1
    else:
        raw = find_raw_frames(item.path)
        if len(raw.flow_x) != len(raw.flow_y):
            raise InputError(f'its flow has {len(raw.flow_x)} x and {len(raw.flow_y)} y frames')
        paths = [item.path / name for name in raw.rgb[item.offset :][: item.frames]]
        # Only checking that they decode, which JPEG does quickly at a small size.
        side = store.short_side if pixels else 8
        frames, stated = _read_images(paths, side), item.frames or 0

    def beating() -> Iterator:
        for frame in frames:
            heartbeat()
            yield frame

    return beating(), stated


def _read_images(paths: list[Path], short_side: int) -> Iterator[np.ndarray]:
    for path in paths:
        try:
            yield read_image(path, short_side)
        except Image.UnidentifiedImageError as error:
            raise InputError(f'{path.name} is not an image in a known format') from error
        except (OSError, ValueError, SyntaxError, Image.DecompressionBombError) as error:
            raise InputError(f'{path.name} cannot be decoded: {error}') from error
