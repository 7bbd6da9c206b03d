"""The figures that a run is first judged by."""

import math
import statistics
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from ..fileio.labels import NONE
from ..predictions import Prediction

# A run that closes less than this of the gap between chance and 100% is taken to be guessing.
_LEAST_GAIN = 0.15


def outcome_of(row: Prediction) -> str | None:
    """What a row says of its video: a class, ``none``, or nothing if it is unreadable."""
    return NONE if row.status == 'none' else row.label


@dataclass(frozen=True)
class Overview:
    """Counts of a run's rows.

    Attributes:
        counts: Videos for each of the ``classes``, and ``none`` those that show no class.
        mean_confidence: Over the rows that the model decided, if there are any.
        is_calibrated: Whether a confidence is the chance that its row is right.
    """

    classes: Sequence[str]
    counts: list[int]
    none: int
    statuses: Counter[str]
    mean_confidence: float | None
    is_calibrated: bool

    @classmethod
    def of(
        cls, rows: Sequence[Prediction], classes: Sequence[str], is_calibrated: bool
    ) -> Overview:
        outcomes = Counter(map(outcome_of, rows))
        counts = [outcomes.pop(name, 0) for name in classes]
        statuses: Counter[str] = Counter(row.status for row in rows)
        confidences = [
            row.confidence for row in rows if row.status != 'given' and row.confidence is not None
        ]
        finite = list(filter(math.isfinite, confidences))
        mean = statistics.fmean(finite) if finite else None
        return cls(classes, counts, outcomes[NONE], statuses, mean, is_calibrated)

    @property
    def chance(self) -> float:
        return 1 / len(self.classes)

    def looks_like_guessing(self, measured_accuracy: float | None = None) -> bool:
        accuracy = self.mean_confidence if measured_accuracy is None else measured_accuracy
        return accuracy is not None and accuracy < self.chance + _LEAST_GAIN * (1 - self.chance)
