"""A work folder's ``labels.csv``: a person's labels, which no step writes over."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from ..errors import InputError
from ..structures.segment import Segment
from ..structures.tables import NO_LABEL, NONE_LABEL, PERSON, Labels
from .items import normalise, untimed_name
from .keeping import write_keeping
from .labels import NONE, class_numbers
from .lists import read_rows
from .locks import locked
from .matching import match_items
from .rows import Row
from .store import digest_of
from .tables import format_csv
from .text import read_lines

_MOST = 0.55  # over half, even where a window's ends have moved to the nearest frames


@dataclass(frozen=True)
class GivenLabel:
    """One row.

    Attributes:
        label: A class, ``none``, or nothing, which takes the video out of training.
        digest: Names the video's content, once that is known.
        start, end: In seconds, for a stretch of a recording.
    """

    path: str
    label: str
    digest: str = ''
    start: float | None = None
    end: float | None = None
    origin: str = field(default='', compare=False)

    @property
    def is_timed(self) -> bool:
        return self.start is not None or self.end is not None

    @property
    def bounds(self) -> tuple[float, float]:
        return self.start or 0, np.inf if self.end is None else self.end

    @property
    def key(self) -> tuple[str, float | None, float | None]:
        """What the row speaks of."""
        return self.digest or self.path, self.start, self.end


class LabelFile:
    """The labels in a work folder. Any process may change them, also while a run is going."""

    def __init__(self, folder: Path) -> None:
        self.path = folder / 'labels.csv'

    def read(self) -> list[GivenLabel]:
        if not self.path.is_file() or not read_lines(self.path):
            return []
        rows = read_rows(self.path)
        if rows and not any('label' in cells for _, cells in rows):  # blank would mean "leave out"
            raise InputError(f'{self.path} has no column called label.')
        return [given_label(listed, cells) for listed, cells in rows]

    def update(self, rows: Sequence[GivenLabel], removed: Sequence[GivenLabel] = ()) -> None:
        """Add rows, in place of any about the same videos. They are on disk when this returns."""
        with self._editing() as held:
            by_key = {row.key: row for row in held}
            for row in (*rows, *removed):
                by_key.pop(replace(row, digest='').key, None)  # one that a person typed
            by_key |= {row.key: row for row in rows}
            for row in removed:
                by_key.pop(row.key, None)
            held[:] = by_key.values()

    def follow(self, segments: Sequence[Segment]) -> list[GivenLabel]:
        """Tie new rows to their videos' content, and rename the rows of renamed videos.

        Returns:
            The rows whose videos are not among the ``segments``. They stay in the file.
        """
        names = _names_by_content(segments)
        with self._editing() as held:
            rows = tie_to_content(held, segments, self.path.parent)
            for at, row in enumerate(rows):
                if row.digest in names and row.path not in names[row.digest]:
                    rows[at] = replace(row, path=names[row.digest][0])
            held[:] = rows
        return [row for row in rows if row.digest not in names]

    def locked(self) -> AbstractContextManager[None]:
        return locked(self.path.with_name('.labels.lock'), 30, f'{self.path} is being written.')

    @contextmanager
    def _editing(self) -> Iterator[list[GivenLabel]]:
        with self.locked():
            before = self.read()
            rows = list(before)
            yield rows
            if rows != before:
                write_keeping(self.path, format_labels(rows))


def given_label(listed: Segment, cells: Row) -> GivenLabel:
    """A list's row. If its path was retyped, the content beside it is another video's."""
    path = untimed_name(listed.name) if listed.is_timed else listed.name
    digest = cells.get('content', '').partition('-')[0].removeprefix('v')
    is_tied = cells.get('content') == _content_cell(digest, path)
    label = listed.label or ''
    return GivenLabel(path, label, digest * is_tied, listed.start, listed.end, listed.origin)


def tie_to_content(
    rows: Sequence[GivenLabel], segments: Sequence[Segment], root: Path
) -> list[GivenLabel]:
    """Give each row that has no digest that of the video which its path names, if there is one."""
    files = list({file.name: file for file in map(_labelled_unit, segments)}.values())
    paths = list(dict.fromkeys(row.path for row in rows if not row.digest))
    matched = match_items(files, [Segment(path, root.absolute() / path) for path in paths])
    found = {paths[row]: files[at] for at, row in matched.items() if files[at].digest}
    return [
        replace(row, path=found[row.path].name, digest=found[row.path].digest)
        if not row.digest and row.path in found
        else row
        for row in rows
    ]


def as_table(
    rows: Sequence[GivenLabel], segments: Sequence[Segment], classes: Sequence[str]
) -> Labels:
    """A row for each of the ``segments`` that a person has spoken of. Later rows win."""
    by_content: dict[str, list[tuple[GivenLabel, int]]] = {}
    for row, number in zip(rows, label_numbers(rows, classes), strict=True):
        by_content.setdefault(row.digest, []).append((row, number))
    recordings = {segment.file_digest for segment in segments if segment.is_window}
    numbers = {
        segment.digest: number
        for segment in segments
        if segment.digest
        for digest in {segment.digest, segment.file_digest} - {''}
        for row, number in by_content.get(digest, ())
        if not row.is_timed or (segment.digest not in recordings and _covers(row, segment))
    }
    return Labels.of(np.array(list(numbers), str), np.array(list(numbers.values()), int), PERSON)


def as_spans(
    rows: Sequence[GivenLabel], classes: Sequence[str]
) -> dict[str, list[tuple[float, float, int]]]:
    """The start, end and label that rows give to each video, by its digest, for its timeline."""
    known = {name.casefold() for name in (*classes, NONE)}
    rows = [row for row in rows if row.digest and row.label.casefold() in known]
    spans: dict[str, list[tuple[float, float, int]]] = {}
    for row, number in zip(rows, label_numbers(rows, classes), strict=True):
        spans.setdefault(row.digest, []).append((*row.bounds, number))
    return spans


def label_numbers(
    rows: Sequence[GivenLabel],
    classes: Sequence[str],
    name_of_number: Mapping[int, str] | None = None,
) -> list[int]:
    """A label that is no class is an error, which names its line."""
    numbers = {'': NO_LABEL}
    for row in rows:
        if row.label not in numbers:
            listed = Segment(row.path, Path(row.path), row.origin or row.path, row.label)
            numbers[row.label] = class_numbers([listed], classes, name_of_number)[0]
    return [numbers[row.label] for row in rows]


def label_text(number: int, classes: Sequence[str]) -> str:
    return classes[number] if number >= 0 else {NO_LABEL: '', NONE_LABEL: NONE}[number]


def _covers(row: GivenLabel, segment: Segment) -> bool:
    """Whether the row's time is most of the segment's."""
    start, end = row.bounds
    shared = min(end, segment.first_second + segment.seconds) - max(start, segment.first_second)
    return shared > _MOST * segment.seconds


def _labelled_unit(segment: Segment) -> Segment:
    """A row names a timed segment by its file, and any other by itself."""
    if not segment.is_timed:
        return segment
    return Segment(untimed_name(segment.name), segment.path, digest=segment.file_digest)


def _names_by_content(segments: Sequence[Segment]) -> dict[str, list[str]]:
    names: dict[str, list[str]] = {}
    for segment in segments:
        for unit in (_labelled_unit(segment), segment):
            names.setdefault(unit.digest, []).append(unit.name)
    names.pop('', None)
    return names


def _content_cell(digest: str, path: str) -> str:
    """The letter keeps a spreadsheet from seeing a number. The end shows a retyped path."""
    return f'v{digest}-{digest_of(normalise(path))[:4]}' if digest else ''


def format_labels(rows: list[GivenLabel]) -> str:
    owners = {row.path: row.digest for row in rows}
    has_times = any(row.is_timed for row in rows)
    table = []
    for row in rows:
        # Another video has taken this one's name, and a list can't hold a path twice.
        path = row.path if owners[row.path] == row.digest else f'{row.digest[:8]}/{row.path}'
        times = (row.start, row.end) if has_times else ()
        table.append((path, row.label, *times, _content_cell(row.digest, path)))
    return format_csv(('path', 'label', *(('start', 'end') if has_times else ()), 'content'), table)
