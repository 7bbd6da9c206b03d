"""Compares predictions with answers, in memory that doesn't grow with the classes squared."""

from collections import Counter
from collections.abc import Sequence

from ..fileio.labels import NONE
from .report_data import Video

Pair = tuple[str, str | None]


class Confusion:
    """Counts of (answer, prediction) over the videos that have an answer.

    An unreadable video's prediction is ``None``, so it counts as wrong.

    Attributes:
        answers: Videos for each true class.
        labels: The classes, and then ``none``, that occur as an answer or as a prediction.
        absent: How many classes don't.
    """

    def __init__(self, videos: Sequence[Video], classes: Sequence[str]) -> None:
        self.pairs: Counter[Pair] = Counter(
            (video.answer, video.outcome) for video in videos if video.answer is not None
        )
        self.answers = Counter(answer for answer, _ in self.pairs.elements())
        occurring = {label for pair in self.pairs for label in pair}
        self.labels = [label for label in dict.fromkeys([*classes, NONE]) if label in occurring]
        self.absent = len(set(classes) - occurring)
        self.total = self.answers.total()
        self.right = sum(self.pairs[label, label] for label in self.answers)
        self.unreadable = sum(self.pairs[label, None] for label in self.answers)

    @property
    def accuracy(self) -> float | None:
        return self.right / self.total if self.total else None

    def mistakes(self) -> list[tuple[Pair, int]]:
        """The wrong pairs with their counts, most frequent first."""
        return [(pair, count) for pair, count in self.pairs.most_common() if pair[0] != pair[1]]
