"""Scores timelines against answers that have a start and an end."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from ..structures.tables import NONE_LABEL

_OVERLAP_TO_MATCH = 0.5

# Start, end and class number.
Span = tuple[float, float, int]


class Comparison(NamedTuple):
    """One video's found and true spans. Time from ``start`` to ``end`` in no span shows none."""

    start: float
    end: float
    found: Sequence[Span]
    true: Sequence[Span]


def score_timelines(videos: Iterable[Comparison]) -> dict[str, float]:
    """The share of the time whose label is right, and F1 of spans that overlap by half."""
    seconds = seconds_right = matches = spans = 0.0
    for video in videos:
        true = [
            (max(start, video.start), min(end, video.end), label)
            for start, end, label in video.true
            if label != NONE_LABEL and start < video.end and end > video.start
        ]
        times = [time for span in (*video.found, *true) for time in span[:2]]
        edges = np.unique([video.start, video.end, *times])
        agrees = _labels_between(edges, video.found) == _labels_between(edges, true)
        seconds += edges[-1] - edges[0]
        seconds_right += np.diff(edges)[agrees].sum()
        matches += _matches(video.found, true)
        spans += len(video.found) + len(true)
    segment_f1 = 2 * matches / spans if spans else 1.0
    return dict(time_accuracy=float(seconds_right / seconds), segment_f1=segment_f1)


def _labels_between(edges: np.ndarray, spans: Sequence[Span]) -> np.ndarray:
    labels = np.full(len(edges) - 1, NONE_LABEL)
    for start, end, label in spans:
        labels[np.searchsorted(edges, start) : np.searchsorted(edges, end)] = label
    return labels


def _matches(found: Sequence[Span], true: Sequence[Span]) -> int:
    """How many true spans have a found one of their class, with enough of their union shared."""
    starts, ends, labels = np.array(true, float).reshape(-1, 3).T
    is_taken = np.zeros(len(true), bool)
    for start, end, label in found:
        shared = np.minimum(ends, end) - np.maximum(starts, start)
        overlap = shared / (np.maximum(ends, end) - np.minimum(starts, start))
        fits = (overlap >= _OVERLAP_TO_MATCH) & (labels == label) & ~is_taken
        is_taken[np.flatnonzero(fits)[:1]] = True
    return int(is_taken.sum())
