"""Picks the classes that a chart of counts has room for."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Tally:
    """Counts per class, of which only the classes ``shown`` get a row."""

    counts: Sequence[int]
    shown: list[int]
    total: int

    def share(self, label: int) -> float:
        return self.counts[label] / max(self.total, 1)

    @property
    def largest_share(self) -> float:
        return max(map(self.share, self.shown), default=0.0)

    @property
    def hidden_classes(self) -> int:
        return len(self.counts) - len(self.shown)

    @property
    def hidden_count(self) -> int:
        return self.total - sum(self.counts[label] for label in self.shown)

    @property
    def empty_classes(self) -> int:
        return len(self.counts) - int(np.count_nonzero(self.counts))

    def beside(self, counts: Sequence[int]) -> Tally:
        """Other counts, on the same rows."""
        return Tally(counts, self.shown, sum(counts))


def tally(counts: Sequence[int], limit: int) -> Tally:
    """All classes in their own order if they fit, or else the largest, without empty ones."""
    shown = list(range(len(counts)))
    if len(shown) > limit:
        largest = sorted(shown, key=lambda label: -counts[label])[:limit]
        shown = [label for label in largest if counts[label]]
    return Tally(counts, shown, sum(counts))
