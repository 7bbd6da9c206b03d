"""The labels that one stage hands to a later one, as a file that users may read and edit."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ..errors import InputError
from ..fileio.atomic import write_text
from ..fileio.labels import look_up
from ..fileio.store import Media
from ..fileio.tables import format_csv


@dataclass(frozen=True)
class PseudoLabels:
    """One value each for every readable target video."""

    labels: np.ndarray
    confidence: np.ndarray
    selected: np.ndarray

    @classmethod
    def from_scores(cls, scores: np.ndarray) -> 'PseudoLabels':
        return cls(scores.argmax(1), scores.max(1), np.ones(len(scores), bool))

    def write(self, path: Path, media: Sequence[Media], classes: Sequence[str]) -> None:
        rows = zip(
            (one.item.name for one in media),
            (classes[label] for label in self.labels),
            self.confidence.tolist(),
            self.selected.astype(int).tolist(),
            strict=True,
        )
        write_text(path, format_csv(('path', 'label', 'confidence', 'selected'), rows))

    @classmethod
    def read(cls, path: Path, media: Sequence[Media], classes: Sequence[str]) -> 'PseudoLabels':
        """``confidence`` and ``selected`` are 1 where the file has no such column."""
        labels, confidence, selected = [], [], []
        for one, found in zip(media, look_up(path, [m.item for m in media], classes), strict=True):
            if found is None:
                raise InputError(f'{path} has no label for {one.item.name}.')
            labels.append(found[0])
            try:
                confidence.append(float(found[1].get('confidence') or 1))
                selected.append(bool(int(found[1].get('selected') or 1)))
            except ValueError as error:
                raise InputError(
                    f'{path}: {one.item.name} needs a number such as 0.9 as its confidence, and '
                    '0 or 1 as selected.'
                ) from error
        return cls(np.array(labels), np.array(confidence), np.array(selected))
