"""Typed tables with one row for each segment, through which the steps of a run talk."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from typing import Self

import numpy as np

from .segment import Segment

NO_LABEL = -1  # nothing is known of the segment
NONE_LABEL = -2  # it shows none of the classes
PERSON = 'person'


def keys_of(segments: Sequence[Segment]) -> np.ndarray:
    return np.array([segment.digest for segment in segments], str)


@dataclass(frozen=True, eq=False)
class Table:
    """Arrays whose first axis runs over segments. A subclass adds its columns as fields.

    Attributes:
        keys: Each segment's digest, so that a row follows a file that is renamed.
    """

    keys: np.ndarray

    def __len__(self) -> int:
        return len(self.keys)

    def columns(self) -> dict[str, np.ndarray]:
        return {column.name: getattr(self, column.name) for column in fields(self)}

    def take(self, rows: np.ndarray) -> Self:
        """The rows at some positions, or under a mask."""
        return replace(self, **{name: column[rows] for name, column in self.columns().items()})

    def positions(self, keys: np.ndarray) -> np.ndarray:
        """Where each key has its row, or -1."""
        if np.array_equal(keys, self.keys):  # then copies of a file keep their own rows
            return np.arange(len(keys))
        position_of = {key: position for position, key in enumerate(self.keys.tolist())}
        return np.array([position_of.get(key, -1) for key in keys.tolist()], int)


@dataclass(frozen=True, eq=False)
class Features(Table):
    """What an encoder makes of each segment: ``(N, D)``, or ``(N, T, D)`` over time."""

    values: np.ndarray


@dataclass(frozen=True, eq=False)
class Scores(Table):
    """Each segment's ``(N, C)`` evidence for the classes."""

    values: np.ndarray


@dataclass(frozen=True, eq=False)
class Ranking(Table):
    """Some segments in an order, best first."""


@dataclass(frozen=True, eq=False)
class Labels(Table):
    """Class numbers. The table may be partial, with ``NO_LABEL`` in some rows.

    Attributes:
        selected: Whether a label is among those that its origin trusts most.
        origins: The name of the step that gave each label, or ``PERSON``. A person's row with
            ``NO_LABEL`` takes its segment out of training.
    """

    labels: np.ndarray
    confidence: np.ndarray
    selected: np.ndarray
    origins: np.ndarray

    @classmethod
    def of(
        cls,
        keys: np.ndarray,
        labels: np.ndarray,
        origin: str,
        confidence: np.ndarray | None = None,
    ) -> Labels:
        """Labels of one origin, which are all selected and, unless said otherwise, certain."""
        confidence = np.ones(len(keys)) if confidence is None else confidence
        return cls(keys, labels, confidence, labels >= 0, np.full(len(keys), origin))

    @classmethod
    def from_scores(cls, keys: np.ndarray, probabilities: np.ndarray, origin: str) -> Labels:
        return cls.of(keys, probabilities.argmax(1), origin, probabilities.max(1))

    @classmethod
    def unknown(cls, keys: np.ndarray) -> Labels:
        return cls.of(keys, np.full(len(keys), NO_LABEL), '', np.zeros(len(keys)))

    @property
    def is_given(self) -> np.ndarray:
        """Where a person gave a class, or said that there is none."""
        return (self.origins == PERSON) & (self.labels != NO_LABEL)

    @property
    def is_withheld(self) -> np.ndarray:
        """Where a person took the segment out of training."""
        return (self.origins == PERSON) & (self.labels == NO_LABEL)

    def updated(self, newer: Labels) -> Labels:
        """These segments, with the rows that ``newer`` has an origin for in place of their own."""
        newer = newer.take(newer.origins != '')
        if not len(newer):
            return self
        positions = newer.positions(self.keys)
        theirs = newer.take(positions).columns()
        merged = {
            name: np.where(positions >= 0, theirs[name], column)
            for name, column in self.columns().items()
        }
        return Labels(**merged)
