"""Decodes a photo, a video or raw frames from start to end, and writes what the store keeps."""

import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import av
import cv2
import numpy as np
from PIL import Image

from ..errors import InputError
from ..structures.segment import Segment
from .atomic import write_text
from .cache import write_array
from .decode import read_image
from .flow import compute_flow
from .identity import identify, state_of
from .indexing import Indexing
from .isolation import Heartbeat, Sender
from .items import IMAGE_SUFFIXES
from .packs import write_pack
from .playhead import Playhead
from .raw_frames import find_raw_frames
from .spans import unreadable
from .store import FrameStore, pack_key
from .tapping import FrameTap, FrameWish, Pictures
from .video import VideoFile

_FLOW_QUALITY = 95
_STORED_BYTES_PER_PIXEL = 0.3
_FACTS = ('kind', 'digest', 'length', 'seconds', 'note')


def recall(item: Segment, store: FrameStore) -> Segment | None:
    """What is known with no decoding: that the item is missing, or stored and unchanged."""
    try:
        state = state_of(item, bool(store.flow_method), _no_heartbeat)
    except OSError as error:
        return unreadable(item, _reason(error))
    try:
        facts = json.loads(store.facts_path(state).read_bytes())
        segment = replace(item, **{key: facts[key] for key in _FACTS})
    except OSError, ValueError, TypeError, KeyError:
        return None
    lacks_index = segment.kind == 'video' and store.frame_index(segment) is None
    is_incomplete = lacks_index or store.lacks_frames(segment) or store.lacks_flow(segment)
    return None if is_incomplete else segment


def examine(
    item: Segment, store: FrameStore, heartbeat: Heartbeat, tap: FrameTap | None = None
) -> Segment:
    """Count the item's frames and store them. ``heartbeat`` is called while work goes on.

    A video is taken whole. A fault of the item comes back as a note, and one of the store is
    raised.
    """
    try:
        reader = _Reader(item, store, heartbeat, tap)
        if store.lacks_frames(reader.segment):
            _store_frames(reader.segment, reader.frames(), store)
        else:
            for _ in reader.frames(pixels=False):
                pass
        if store.lacks_flow(reader.segment):
            _store_flow(reader.segment, reader.frames(), store)
    except (InputError, cv2.error, av.FFmpegError) as error:
        return unreadable(item, _reason(error))
    facts = {key: getattr(reader.segment, key) for key in _FACTS}
    write_text(store.writable(store.facts_path(reader.state)), json.dumps(facts), durable=False)
    return reader.segment


def examine_tapping(
    item: Segment, store: FrameStore, wish: FrameWish, heartbeat: Heartbeat, send: Sender
) -> Segment:
    """Like :func:`examine`, and it sends a segment and its pictures for each part of the item."""
    state = _state_now(item, heartbeat)

    def send_if_unchanged(segment: Segment, pictures: Pictures) -> None:
        if _state_now(item, heartbeat) == state:  # or they would go under the old digest
            send(segment, pictures)

    tap = FrameTap(wish, send_if_unchanged)
    segment = examine(item, store, heartbeat, tap)
    tap.finish(segment)
    return segment


def _state_now(item: Segment, heartbeat: Heartbeat) -> str:
    try:
        return state_of(item, False, heartbeat)
    except OSError:  # `examine` names the fault
        return ''


def store_spans(spans: Sequence[Segment], store: FrameStore, heartbeat: Heartbeat) -> None:
    """Store the frames and flow of one video's segments, going through it once for each."""
    path = spans[0].path
    state = state_of(spans[0], False, heartbeat)

    def pictures(playhead: Playhead, span: Segment) -> Iterator[np.ndarray]:
        for position in range(span.offset, span.offset + span.length):
            yield playhead.picture(position, store.short_side)
        if state_of(span, False, heartbeat) != state:
            raise InputError(f'{path} changed while it was being read. Run the command again.')

    for lacks, write in ((store.lacks_frames, _store_frames), (store.lacks_flow, _store_flow)):
        with Playhead(path, store.frame_index(spans[0]), heartbeat) as playhead:
            for span in filter(lacks, sorted(spans, key=lambda span: span.offset)):
                write(span, pictures(playhead, span), store)


def estimate_stored_bytes(item: Segment, store: FrameStore, heartbeat: Heartbeat) -> float:
    """About how much the store will take for an item, from its header alone."""
    pixels = 1.5 * store.short_side**2
    packs = store.keeps_frames + bool(store.flow_method)
    try:
        if item.path.is_dir():
            pixels *= len(find_raw_frames(item.path).rgb_names(item.offset, item.frames))
            packs = store.lacks_flow(replace(item, kind='raw'))
        elif item.path.suffix.lower() not in IMAGE_SUFFIXES:
            with VideoFile(item.path) as video:
                frames = item.length or video.stated_frames
                pixels = min(pixels, video.width * video.height) * frames
    except InputError, OSError, av.FFmpegError:
        return 0  # `examine` names the fault
    return pixels * packs * _STORED_BYTES_PER_PIXEL


def _store_frames(segment: Segment, frames: Iterator, store: FrameStore) -> None:
    write_pack(store.writable(store.frames_path(pack_key(segment))), frames, store.quality)


def _store_flow(segment: Segment, frames: Iterator, store: FrameStore) -> None:
    flow = compute_flow(frames, str(store.flow_method))
    write_pack(store.writable(store.flow_path(pack_key(segment))), flow, _FLOW_QUALITY)


class _Reader:
    """Passes over one item. Its faults are ``InputError``. A pass adds the rest to ``segment``."""

    def __init__(
        self, item: Segment, store: FrameStore, heartbeat: Heartbeat, tap: FrameTap | None
    ) -> None:
        self._tap = tap
        self._store = store
        self._heartbeat = heartbeat
        self._with_flow = bool(store.flow_method)
        self._indexing: Indexing | None = None
        with _blaming_the_item():
            self.state = state_of(item, self._with_flow, heartbeat)
            self.segment = identify(item, self._with_flow, heartbeat)

    def frames(self, pixels: bool = True) -> Iterator:
        """One value per frame. Faults are raised before the end, so no pack of them is kept."""
        read = dict(image=self._photo, video=self._video, raw=self._raw)[self.segment.kind]
        with _blaming_the_item():
            for frame in read(pixels):
                self._heartbeat()
                yield frame
            # Otherwise the new frames would be stored under the old content's digest.
            if state_of(self.segment, self._with_flow, self._heartbeat) != self.state:
                raise InputError('it changed while it was being read')
        if self._indexing:
            index_path = self._store.writable(self._store.index_path(self.segment.digest))
            write_array(index_path, self._indexing.index.rows)

    def _photo(self, pixels: bool) -> Iterator:
        yield self._image(self.segment.path, pixels, 'it')
        self.segment = replace(self.segment, length=1, note='')

    def _video(self, pixels: bool) -> Iterator:
        self._indexing = Indexing(self.segment, self._store, self._heartbeat, self._tap)
        yield from self._indexing.frames(pixels)
        index = self._indexing.index
        note = self._indexing.note
        self.segment = replace(self.segment, length=len(index), seconds=index.seconds, note=note)

    def _raw(self, pixels: bool) -> Iterator:
        item = self.segment
        raw = find_raw_frames(item.path)
        if not (names := raw.rgb_names(item.offset, item.frames)):
            raise InputError(f'the folder has no RGB frames{" that far in" * bool(raw.rgb)}')
        note = ''
        if item.frames and len(names) < item.frames:
            note = f'cut short: {len(names)} of {item.frames} frames are in the folder'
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
                note = 'its flow ends early, so the last flow frame is repeated'
        self.segment = replace(item, length=len(names), note=note)

    def _image(self, path: Path, pixels: bool, subject: str) -> np.ndarray:
        try:
            # To check that a JPEG decodes, its smallest size is enough and much quicker.
            return read_image(path, self._store.short_side if pixels else 32)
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
    if isinstance(error, OSError | av.FFmpegError) and error.strerror:
        return error.strerror.lower()
    return ' '.join(str(error).split())


def _no_heartbeat() -> None:
    pass
