"""The rows of ``predictions.csv``."""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, NamedTuple

from .fileio.tables import format_csv

if TYPE_CHECKING:
    from .fileio.store import Media


class Prediction(NamedTuple):
    """An unreadable video has no ``label`` or ``confidence``, and its reason as ``note``."""

    path: str
    label: str | None
    confidence: float | None
    note: str = ''


def to_predictions(
    media: Sequence['Media'], scores: Iterable, classes: Sequence[str]
) -> list[Prediction]:
    """``scores`` has a row for each of the readable ``media``."""
    rows, predictions = iter(scores), []
    for one in media:
        label = confidence = None
        if one.frames:
            row = next(rows)
            label, confidence = classes[row.argmax()], round(float(row.max()), 4)
        predictions.append(Prediction(one.item.name, label, confidence, one.note))
    return predictions


def format_predictions(predictions: Iterable[Prediction]) -> str:
    return format_csv(Prediction._fields, predictions)
