"""Finds those of a person's labels that the rest of the evidence contradicts."""

from collections import Counter
from collections.abc import Mapping, Sequence

import numpy as np

_NEIGHBOURS = 6
_ODDS_TO_DOUBT = 10
_LEAST_CHANCE = 1e-9


def find_rivals(
    features: np.ndarray,
    chances: np.ndarray,
    files: Sequence[str],
    given: Mapping[int, int],
) -> dict[int, tuple[int, float]]:
    """For each given label that is in doubt, the likelier one and the model's odds for that.

    A label is in doubt if the model thinks another far likelier, or if most of the nearest videos
    have one other label and none has this one.

    Args:
        features: ``(N, D)``, of length 1.
        chances: ``(N, L)``. A given video's should be made without its own label, if possible.
        files: Each row's file. Windows of one recording are too alike to vouch for each other.
        given: Columns of ``chances``, by row.
    """
    labels = chances.argmax(1)
    labels[list(given)] = list(given.values())
    _, file_numbers = np.unique(files, return_inverse=True)
    rivals = {}
    for at, label in given.items():
        others = np.flatnonzero(file_numbers != file_numbers[at])
        likeness = (features @ features[at])[others]
        votes = Counter(labels[others[np.argsort(-likeness)[:_NEIGHBOURS]]].tolist())
        most_voted = max(votes, key=votes.__getitem__, default=label)
        odds = chances[at] / max(chances[at, label], _LEAST_CHANCE)
        if odds.max() > _ODDS_TO_DOUBT:
            rivals[at] = int(odds.argmax()), float(odds.max())
        elif not votes[label] and votes[most_voted] > _NEIGHBOURS / 2:
            rivals[at] = most_voted, float(odds[most_voted])
    return rivals
