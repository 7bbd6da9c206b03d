"""Kinds of head that are run or read differently from mmaction2's own."""

from mmaction.models.heads import BaseHead
from torch import Tensor


class ScoringHead(BaseHead):
    """A head that has its own way from logits to the classes' probabilities."""

    @property
    def num_outputs(self) -> int:
        return self.num_classes

    def class_scores(self, logits: Tensor) -> Tensor:
        """The ``(N, R, K)`` logits of each sample's views or frames, to ``(N, C)``."""
        raise NotImplementedError

    def average_clip(self, cls_scores: Tensor, num_segs: int = 1) -> Tensor:
        """What mmaction2's own ``predict`` calls."""
        return self.class_scores(cls_scores.unflatten(0, (-1, num_segs)))


class FramewiseHead(ScoringHead):
    """A head that classifies each frame alone. Outputs past the classes mark outlier frames."""


class OpenSetHead(ScoringHead):
    """A head whose probabilities lack the chance that a video shows none of the classes."""
