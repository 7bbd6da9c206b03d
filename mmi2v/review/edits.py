"""Turns what a person does on the page into rows of ``labels.csv``."""

import math
from collections.abc import Iterable, Sequence

from ..errors import InputError
from ..fileio.items import untimed_name
from ..fileio.label_file import GivenLabel
from ..structures.segment import Segment
from ..visualization.catalogue import file_of
from ..visualization.track import Band, Track, painted

Rows = dict[str, list[GivenLabel]]  # all the rows about each video, by its digest


def by_video(rows: Iterable[GivenLabel]) -> Rows:
    grouped: Rows = {}
    for row in rows:
        grouped.setdefault(row.digest, []).append(row)
    return grouped


def label_all(held: Rows, segments: Iterable[Segment], label: str | None) -> Rows:
    """The new rows of the videos that these segments are, or are cut from. ``None`` unlabels."""
    changed: Rows = {}
    for segment in segments:
        if not segment.is_readable:
            continue
        if segment.is_timed:
            start = segment.start or 0
            end = math.inf if segment.end is None else segment.end
            file = file_of(segment)
            rows = changed.get(file, held.get(file, []))
            changed[segment.digest] = []
            changed[file] = _painted_rows(rows, segment, start, end, label)
        else:
            row = GivenLabel(segment.name, label or '', segment.digest)
            changed[segment.digest] = [] if label is None else [row]
    return changed


def label_stretch(held: Rows, video: Segment, track: Track, old: Band, new: Band) -> Rows:
    """Put ``new`` on a recording's timeline, where a person had chosen ``old``.

    If the label is the same, its ends have moved, and the time that it leaves goes to the bands
    beside it. If it is another, the rest of ``old`` stays as it was.
    """
    new = new._replace(start=max(new.start, track.start), end=min(new.end, track.end))
    if not round(new.start, 3) < round(new.end, 3):
        raise InputError('The end must be after the start, and both within the recording.')
    strokes = [new]
    if new.label == old.label and new.start < old.end and new.end > old.start:
        before = track.beside(old, -1)
        after = track.beside(old, 1)
        strokes += [Band(old.start, new.start, before), Band(new.end, old.end, after)]
    rows = held.get(file_of(video), [])
    for stroke in strokes:
        if stroke.end > stroke.start:
            rows = _painted_rows(rows, video, stroke.start, stroke.end, stroke.label)
    return {file_of(video): rows}


def _painted_rows(
    rows: Sequence[GivenLabel], video: Segment, start: float, end: float, label: str | None
) -> list[GivenLabel]:
    """Rows that don't overlap, and in which neighbours of one label are joined."""
    bands: list[Band] = []
    for row in rows:
        bands = painted(bands, Band(*row.bounds, row.label))
    stroke = Band(round(start, 3), round(end, 3), label or '')
    joined: list[Band] = []
    for band in painted(bands, stroke):
        if band is stroke and label is None:
            continue
        if joined and (joined[-1].end, joined[-1].label) == (band.start, band.label):
            band = band._replace(start=joined.pop().start)
        joined.append(band)
    name = untimed_name(video.name)
    return [
        GivenLabel(name, band.label, file_of(video), band.start, _finite_or_none(band.end))
        for band in joined
    ]


def _finite_or_none(seconds: float) -> float | None:
    return seconds if math.isfinite(seconds) else None
