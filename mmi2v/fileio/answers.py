"""The true labels of videos, and of times in them."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np

from ..errors import InputError
from ..structures.segment import Segment
from ..structures.tables import NONE_LABEL
from .items import untimed_name
from .labels import class_numbers
from .lists import read_list
from .matching import match_items


class Answers:
    """A list of answers. Rows about other videos are passed over."""

    def __init__(
        self,
        path: Path,
        classes: Sequence[str],
        root: Path | None = None,
        name_of_number: Mapping[int, str] | None = None,
    ) -> None:
        self._path = path
        self._classes = classes
        self._name_of_number = name_of_number
        self._rows = [row for row in read_list(path, root) if row.label is not None]

    def labels_of(self, items: Sequence[Segment]) -> list[int | None]:
        """The label of each item's own row or, failing that, of most of its time."""
        matched = match_items(items, self._rows)
        numbers = self._numbers([self._rows[row] for row in matched.values()])
        labels: dict[int, int] = dict(zip(matched, numbers, strict=True))
        for at, spans in enumerate(self._spans_of_files(items)):
            if at not in labels and (label := _label_by_time(items[at], spans)) is not None:
                labels[at] = label
        if not labels:
            raise InputError(
                f'{self._path} labels none of the videos, such as {items[0].name}. It needs '
                '"path,label" rows, and a header must use those two words.'
            )
        return [labels.get(at) for at in range(len(items))]

    def spans_of(self, videos: Sequence[Segment]) -> list[list[tuple[float, float, int]]]:
        """Start, end and label of each video's rows, where they have times."""
        if not any(row.is_timed for row in self._rows):
            return [[] for _ in videos]
        return [
            [(start, end, int(label)) for start, end, label in spans.tolist()] * _has_times(spans)
            for spans in self._spans_of_files(videos)
        ]

    def _numbers(self, rows: Sequence[Segment]) -> list[int]:
        return class_numbers(rows, self._classes, self._name_of_number)

    def _spans_of_files(self, items: Sequence[Segment]) -> list[np.ndarray]:
        """``(R, 3)`` for each item: the start, end and label of the rows about its file."""
        rows_by_file = defaultdict(list)
        for row in self._rows:
            if row.is_timed or (not row.offset and row.frames is None):
                rows_by_file[_file_of(row)].append(row)
        listed = list(rows_by_file)
        files = list(dict.fromkeys(map(_file_of, items)))
        positions = match_items(files, listed)
        matched = {files[at]: rows_by_file[listed[position]] for at, position in positions.items()}
        numbers = iter(self._numbers([row for rows in matched.values() for row in rows]))
        spans = {
            file: np.array([(*_bounds(row), next(numbers)) for row in rows], float)
            for file, rows in matched.items()
        }
        return [spans.get(_file_of(item), np.empty((0, 3))) for item in items]


def _label_by_time(item: Segment, spans: np.ndarray) -> int | None:
    """A window's label is that of most of it. Any other's is that of most of its labelled time."""
    if not len(spans) or not (item.is_window or _has_times(spans)):
        return None
    start, end = _bounds(item)
    if item.seconds:
        start = item.first_second
        end = start + item.seconds
    shared = (np.minimum(spans[:, 1], end) - np.maximum(spans[:, 0], start)).clip(0)
    is_class = (spans[:, 2] != NONE_LABEL) & (shared > 0)
    seconds = np.bincount(spans[is_class, 2].astype(int), shared[is_class], minlength=1)
    needed = item.seconds - seconds.sum() if item.is_window else 0
    return int(seconds.argmax()) if seconds.max() > max(needed, 0) else NONE_LABEL


def _has_times(spans: np.ndarray) -> bool:
    return bool((spans[:, 0] > 0).any() or np.isfinite(spans[:, 1]).any())


def _bounds(segment: Segment) -> tuple[float, float]:
    return segment.start or 0, math.inf if segment.end is None else segment.end


def _file_of(segment: Segment) -> Segment:
    return Segment(untimed_name(segment.name), segment.path)
