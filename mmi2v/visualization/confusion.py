"""Compares predictions with answers, in memory that doesn't grow with the classes squared."""

from collections import Counter

from .report_data import Video

Pair = tuple[int, int | None]


class Confusion:
    """Counts of (answer, prediction) over the videos that have an answer.

    An unreadable video's prediction is ``None``, so it counts as wrong.

    Attributes:
        answers: Videos per true class.
        labels: The classes that occur as an answer or as a prediction.
    """

    def __init__(self, videos: list[Video]) -> None:
        self.pairs: Counter[Pair] = Counter(
            (video.answer, video.label) for video in videos if video.answer is not None
        )
        self.answers = Counter(answer for answer, _ in self.pairs.elements())
        self.labels = sorted({label for pair in self.pairs for label in pair if label is not None})
        self.total = self.answers.total()
        self.right = sum(self.pairs[label, label] for label in self.answers)
        self.unreadable = sum(self.pairs[label, None] for label in self.answers)

    def mistakes(self) -> list[tuple[Pair, int]]:
        """The wrong pairs with their counts, most frequent first."""
        return [(pair, count) for pair, count in self.pairs.most_common() if pair[0] != pair[1]]
