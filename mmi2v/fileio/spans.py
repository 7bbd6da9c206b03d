"""Cuts segments out of a video that has been examined."""

from dataclasses import replace

from ..structures.segment import Segment
from .frame_index import FrameIndex
from .items import IMAGE_SUFFIXES
from .store import digest_of
from .video import ONLY_A_COVER

_BLACK = 'it is all black'
_ONE_COLOUR = 'it is all one colour'
_BLACK_LEVEL = 20
_END_TOLERANCE_SECONDS = 1


def is_span_of_video(item: Segment) -> bool:
    asks_for_part = item.is_timed or item.offset > 0 or item.frames is not None
    return asks_for_part and item.path.suffix.lower() not in IMAGE_SUFFIXES and item.path.is_file()


def blankness(index: FrameIndex, offset: int, length: int) -> str:
    """Why there is nothing to see in those frames, if that is so."""
    if (colour := index.only_colour(offset, length)) is None:
        return ''
    return _BLACK if colour.max() <= _BLACK_LEVEL else _ONE_COLOUR


def is_blank(segment: Segment) -> bool:
    """Whether the file is sound, but has nothing to see. Such a segment has no length."""
    return segment.note in (_BLACK, _ONE_COLOUR, ONLY_A_COVER)


def unreadable(segment: Segment, reason: str) -> Segment:
    return replace(segment, digest='', length=0, note=reason)


def cut(wanted: Segment, whole: Segment, index: FrameIndex) -> Segment:
    """``wanted`` with the facts of its stretch of the examined video ``whole``."""
    total_seconds = float(index.times[-1])
    if wanted.is_timed:
        offset = index.frame_at(wanted.start or 0)
        stop = len(index) if wanted.end is None else index.frames_before(wanted.end)
        overruns = (wanted.end or 0) > total_seconds + _END_TOLERANCE_SECONDS
    else:
        offset = wanted.offset
        stop = len(index) if wanted.frames is None else offset + wanted.frames
        overruns = stop > len(index)
    extent = f'the video has {len(index):,} frames and lasts {total_seconds:.1f} s'
    length = min(stop, len(index)) - offset
    if length <= 0:
        return unreadable(wanted, f'it has no frames, as {extent}')
    if reason := blankness(index, offset, length):
        return unreadable(wanted, reason)
    is_all = length == len(index)
    return replace(
        wanted,
        kind='video',
        offset=offset,
        length=length,
        seconds=float(index.times[offset + length] - index.times[offset]),
        first_second=float(index.times[offset]),
        digest=whole.digest if is_all else digest_of([whole.digest, offset, length]),
        file_digest=whole.digest,
        note=f'cut short: {extent}' if overruns else whole.note,
    )
