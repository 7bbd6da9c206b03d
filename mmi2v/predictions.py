"""The rows of ``predictions.csv`` and ``scores.csv``."""

import math
from collections.abc import Iterable, Mapping, Sequence
from types import MappingProxyType
from typing import TYPE_CHECKING, Literal, NamedTuple

from .errors import TrainingError
from .fileio.tables import format_csv
from .timelines.formats import Event

if TYPE_CHECKING:
    import numpy as np

    from .fileio.domains import Domain
    from .fileio.label_file import GivenLabel
    from .structures.segment import Segment
    from .structures.tables import Labels

Status = Literal['labelled', 'given', 'none', 'unreadable']
COLUMNS = ('path', 'label', 'confidence', 'note', 'status', 'second_label')


class Prediction(NamedTuple):
    """The result for one video.

    Attributes:
        label: Its class. It has none if it shows no class or can't be read.
        confidence: The model's probability that the row is right.
        note: What is wrong with the file, and which other classes a recording shows.
        status: ``labelled`` by the model, ``given`` by a person, ``none`` or ``unreadable``.
        second_label: The most likely of the other classes.
        scores: Each class's probability.
        events: What it shows when: its rows of ``segments.csv``.
    """

    path: str
    label: str | None
    confidence: float | None
    note: str = ''
    status: Status = 'labelled'
    second_label: str | None = None
    scores: Mapping[str, float] = MappingProxyType({})
    events: Sequence[Event] = ()


def to_predictions(
    domain: Domain,
    scores: np.ndarray,
    none: np.ndarray,
    classes: Sequence[str],
    given: Labels | None = None,
    given_rows: Sequence[GivenLabel] = (),
) -> list[Prediction]:
    """A row for each of the domain's items, from ``scores`` and ``none`` for its segments.

    ``given_rows`` are the rows behind ``given``. Their exact times go into the timelines.
    """
    from .fileio.label_file import as_spans, label_text
    from .fileio.spans import is_blank
    from .timelines.timeline import build_timelines

    known = given.take(given.is_given) if given else None
    given_by_key = dict(zip(known.keys, known.labels, strict=True)) if known else {}
    modelled = iter(build_timelines(domain, scores, none))
    corrected = iter(build_timelines(domain, scores, none, as_spans(given_rows, classes)))
    predictions = []
    for video in domain.everything:
        if video.is_readable:
            own = next(modelled)
            timeline = next(corrected)
            # A given video keeps the model's own scores beside the person's label.
            is_own = video.digest in given_by_key or video not in domain.recordings
            chances = (own if is_own else timeline).chances()
            prediction = decide(video, chances[:-1], chances[-1], classes)._replace(
                note=timeline.note(classes), events=timeline.events(classes)
            )
        else:
            status: Status = 'none' if is_blank(video) else 'unreadable'
            prediction = Prediction(video.name, None, None, video.note, status)
        if video.digest in given_by_key:
            prediction = as_given(prediction, label_text(given_by_key[video.digest], classes))
        predictions.append(prediction)
    return predictions


def format_predictions(predictions: Iterable[Prediction]) -> str:
    return format_csv(COLUMNS, (prediction[: len(COLUMNS)] for prediction in predictions))


def events_of(predictions: Iterable[Prediction]) -> list[Event]:
    return [event for prediction in predictions for event in prediction.events]


def format_scores(predictions: Iterable[Prediction], classes: Sequence[str]) -> str:
    rows = ((row.path, *map(row.scores.get, classes)) for row in predictions)
    return format_csv(('path', *classes), rows)


def require_finite(scores: np.ndarray) -> None:
    if not math.isfinite(scores.sum()):
        raise TrainingError("The model's scores are not finite, so it can label nothing.")


def decide(segment: Segment, scores: np.ndarray, none: float, classes: Sequence[str]) -> Prediction:
    best, second = (-scores).argsort(kind='stable')[:2]
    by_class = dict(zip(classes, scores.astype(float).round(4).tolist(), strict=True))
    if none > scores[best]:
        sure = round(float(none), 4)
        return Prediction(segment.name, None, sure, segment.note, 'none', classes[best], by_class)
    label = classes[best]
    sure = by_class[label]
    return Prediction(
        segment.name, label, sure, segment.note, 'labelled', classes[second], by_class
    )


def as_given(prediction: Prediction, label: str) -> Prediction:
    other = prediction.label if prediction.label not in (label, None) else prediction.second_label
    second = None if other == label else other
    return prediction._replace(label=label, confidence=1.0, status='given', second_label=second)
