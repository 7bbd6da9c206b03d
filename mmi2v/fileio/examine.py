"""Decodes one item from start to end, and writes what the store keeps of it."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np
from PIL import Image

from ..errors import InputError
from ..structures.segment import Segment
from .atomic import write_text
from .decode import VideoFile, read_image
from .flow import compute_flow
from .identity import identify, state_of
from .isolation import Heartbeat
from .items import IMAGE_SUFFIXES
from .packs import write_pack
from .raw_frames import find_raw_frames
from .store import FrameStore, pack_key
from .truncation import is_truncated

_FLOW_QUALITY = 95
_STORED_BYTES_PER_PIXEL = 0.3


def recall(item: Segment, store: FrameStore) -> Segment | None:
    """What is known with no decoding: that the item is missing, or stored and unchanged."""
    try:
        state = state_of(item, bool(store.flow_method), _no_heartbeat)
    except OSError as error:
        return unreadable(item, _reason(error))
    try:
        media = replace(item, **json.loads(store.facts_path(state).read_bytes()))
    except (OSError, ValueError, TypeError):
        return None
    return None if _lacks_frames(media, store) or _lacks_flow(media, store) else media


def examine(item: Segment, store: FrameStore, heartbeat: Heartbeat) -> Segment:
    """Count the item's frames and store them. ``heartbeat`` is called while work goes on.

    A fault of the item comes back as a note. A fault of the store is raised.
    """
    try:
        reader = _Reader(item, store, heartbeat)
        media = reader.media
        if _lacks_frames(media, store):
            count = write_pack(store.frames_path(pack_key(media)), reader.frames(), store.quality)
        else:
            count = sum(1 for _ in reader.frames(pixels=False))
        if _lacks_flow(media, store):
            flow = compute_flow(reader.frames(), str(store.flow_method))
            write_pack(store.flow_path(pack_key(media)), flow, _FLOW_QUALITY)
    except (InputError, cv2.error) as error:
        return unreadable(item, _reason(error))
    facts = dict(kind=media.kind, digest=media.digest, length=count, note=reader.note)
    write_text(store.facts_path(reader.state), json.dumps(facts), durable=False)
    return replace(media, length=count, note=reader.note)


def unreadable(segment: Segment, reason: str) -> Segment:
    return replace(segment, digest='', length=0, note=reason)


def estimate_stored_bytes(item: Segment, store: FrameStore, heartbeat: Heartbeat) -> float:
    """About how much the store will take for an item, from its header alone."""
    pixels, packs = 1.5 * store.short_side**2, store.keeps_frames + bool(store.flow_method)
    try:
        if item.path.is_dir():
            pixels *= len(find_raw_frames(item.path).rgb_names(item.offset, item.frames))
            packs = _lacks_flow(replace(item, kind='raw'), store)
        elif item.path.suffix.lower() not in IMAGE_SUFFIXES:
            video = VideoFile(item.path)
            pixels = min(pixels, video.width * video.height) * video.stated_frames
    except (InputError, OSError, cv2.error):
        return 0  # `examine` names the fault
    return pixels * packs * _STORED_BYTES_PER_PIXEL


class _Reader:
    """Passes over one item. Its faults are ``InputError``, and lesser ones end up in ``note``."""

    def __init__(self, item: Segment, store: FrameStore, heartbeat: Heartbeat) -> None:
        self._item, self._heartbeat = item, heartbeat
        self._short_side, self._with_flow = store.short_side, bool(store.flow_method)
        self.note = ''
        with _blaming_the_item():
            self.state = state_of(item, self._with_flow, heartbeat)
            self.media = identify(item, self._with_flow, heartbeat)

    def frames(self, pixels: bool = True) -> Iterator:
        """One value per frame. Faults are raised before the end, so no pack of them is kept."""
        read = dict(image=self._photo, video=self._video, raw=self._raw)[self.media.kind]
        with _blaming_the_item():
            for frame in read(pixels):
                self._heartbeat()
                yield frame
            # Otherwise the new frames would be stored under the old content's digest.
            if state_of(self._item, self._with_flow, self._heartbeat) != self.state:
                raise InputError('it changed while it was being read')

    def _photo(self, pixels: bool) -> Iterator:
        yield self._image(self._item.path, pixels, 'it')

    def _video(self, pixels: bool) -> Iterator:
        video, count = VideoFile(self._item.path), 0
        for frame in video.frames(None if pixels else (), self._short_side):
            count += 1
            yield frame
        if not count:
            raise InputError('none of its frames can be decoded')
        stated = video.stated_frames
        if is_truncated(self._item.path):
            self.note = f'cut short: {count}{f" of {stated}" * (stated > count)} frames decode'
        elif video.frames_reached < 0.8 * stated - 2:
            self.note = f'trimmed or damaged: {count} frames decode, and its header says {stated}'

    def _raw(self, pixels: bool) -> Iterator:
        item, raw = self._item, find_raw_frames(self._item.path)
        if not (names := raw.rgb_names(item.offset, item.frames)):
            raise InputError(f'the folder has no RGB frames{" that far in" * bool(raw.rgb)}')
        if item.frames and len(names) < item.frames:
            self.note = f'cut short: {len(names)} of {item.frames} frames are in the folder'
        for name in names:
            yield self._image(item.path / name, pixels, name)
        if self._with_flow and (raw.flow_x or raw.flow_y):
            if len(raw.flow_x) != len(raw.flow_y):
                raise InputError(f'its flow has {len(raw.flow_x)} x and {len(raw.flow_y)} y frames')
            for index in range(0, len(names), raw.flow_stride):
                raw.read_flow(index, item.offset)
                self._heartbeat()
            # Extractors write no flow for the last frame or two.
            if raw.flow_position(len(names) - 1, item.offset) > len(raw.flow_x) + 1:
                self.note = 'its flow ends early, so the last flow frame is repeated'

    def _image(self, path: Path, pixels: bool, subject: str) -> np.ndarray:
        try:
            # To check that a JPEG decodes, its smallest size is enough and much quicker.
            return read_image(path, self._short_side if pixels else 32)
        except Image.UnidentifiedImageError as error:
            raise InputError(f'{subject} is not an image in a known format') from error
        except Exception as error:  # Pillow's readers raise many kinds on damaged files
            raise InputError(f'{subject} cannot be decoded: {error}') from error


@contextmanager
def _blaming_the_item() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(_reason(error)) from error


def _reason(error: Exception) -> str:
    if isinstance(error, OSError) and error.strerror:
        return error.strerror.lower()
    return ' '.join(str(error).split())


def _no_heartbeat() -> None:
    pass


def _lacks_frames(media: Segment, store: FrameStore) -> bool:
    is_kept = store.keeps_frames and media.kind != 'raw'
    return is_kept and not store.frames_path(pack_key(media)).exists()


def _lacks_flow(media: Segment, store: FrameStore) -> bool:
    if not store.flow_method or (media.kind == 'raw' and find_raw_frames(media.path).flow_x):
        return False
    return not store.flow_path(pack_key(media)).exists()
