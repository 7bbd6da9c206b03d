"""The rows of ``predictions.csv`` and ``scores.csv``."""

from collections.abc import Iterable, Mapping, Sequence
from types import MappingProxyType
from typing import TYPE_CHECKING, Literal, NamedTuple

from .fileio.tables import format_csv

if TYPE_CHECKING:
    import numpy as np

    from .structures.segment import Segment
    from .structures.tables import Labels

Status = Literal['labelled', 'given', 'none', 'unreadable']
COLUMNS = ('path', 'label', 'confidence', 'note', 'status', 'second_label')


class Prediction(NamedTuple):
    """The result for one video.

    Attributes:
        label: Its class. It has none if it shows no class or can't be read.
        confidence: The model's probability that the row is right.
        note: What is wrong with the file, if anything is.
        status: ``labelled`` by the model, ``given`` by a person, ``none`` or ``unreadable``.
        second_label: The most likely of the other classes.
        scores: Each class's probability.
    """

    path: str
    label: str | None
    confidence: float | None
    note: str = ''
    status: Status = 'labelled'
    second_label: str | None = None
    scores: Mapping[str, float] = MappingProxyType({})


def to_predictions(
    segments: Sequence['Segment'],
    scores: Iterable['np.ndarray'],
    none: Iterable[float],
    classes: Sequence[str],
    given: 'Labels | None' = None,
) -> list[Prediction]:
    """``scores`` and ``none`` have a row for each of the readable ``segments``."""
    from .fileio.label_file import label_text
    from .fileio.spans import is_blank

    known = given.take(given.is_given) if given else None
    given_by_key = dict(zip(known.keys, known.labels, strict=True)) if known else {}
    rows = zip(scores, none, strict=True)
    predictions = []
    for segment in segments:
        if segment.is_readable:
            prediction = _decide(segment, *next(rows), classes)
        else:
            status: Status = 'none' if is_blank(segment) else 'unreadable'
            prediction = Prediction(segment.name, None, None, segment.note, status)
        if segment.digest in given_by_key:
            prediction = _as_given(prediction, label_text(given_by_key[segment.digest], classes))
        predictions.append(prediction)
    return predictions


def format_predictions(predictions: Iterable[Prediction]) -> str:
    return format_csv(COLUMNS, (prediction[: len(COLUMNS)] for prediction in predictions))


def format_scores(predictions: Iterable[Prediction], classes: Sequence[str]) -> str:
    rows = ((row.path, *map(row.scores.get, classes)) for row in predictions)
    return format_csv(('path', *classes), rows)


def _decide(
    segment: 'Segment', scores: 'np.ndarray', none: float, classes: Sequence[str]
) -> Prediction:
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


def _as_given(prediction: Prediction, label: str) -> Prediction:
    other = prediction.label if prediction.label not in (label, None) else prediction.second_label
    second = None if other == label else other
    return prediction._replace(label=label, confidence=1.0, status='given', second_label=second)
