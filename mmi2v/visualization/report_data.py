"""Everything that the report shows, as plain values."""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from ..predictions import Prediction
from .overview import outcome_of
from .track import Track


@dataclass(frozen=True)
class Selection:
    """The pseudo-labels that a stage chose to hand on.

    Attributes:
        counts: Chosen videos per class.
        purity: The share of them that is right, and ``purity_of_all`` that of all pseudo-labels.
        purity_by_epoch: What ``purity`` would have been after each epoch.
    """

    counts: list[int]
    purity: float | None = None
    purity_of_all: float | None = None
    purity_by_epoch: list[float] = field(default_factory=list)


@dataclass(frozen=True)
class StageSummary:
    """One stage. Shares and accuracies run from 0 to 1, and are ``None`` without answers.

    Attributes:
        history: Records of ``step`` and logged means: ``loss``, ``lr``, each objective's loss
            under its name, its extras as ``name.extra``, and at times ``val.top1``. Not every
            record has every key.
        class_counts: Videos per predicted class.
    """

    name: str
    seconds: float
    history: list[dict[str, float]]
    class_counts: list[int]
    top1: float | None = None
    selection: Selection | None = None


@dataclass(frozen=True)
class Embedding:
    """One model's features, ``(N, D)``, of some source items and some target videos.

    ``target_labels`` are the final predictions, which are negative for no class.
    """

    heading: str
    source: np.ndarray
    source_labels: np.ndarray
    target: np.ndarray
    target_labels: np.ndarray


@dataclass(frozen=True)
class Video:
    """A row of the predictions, its true class or ``none`` if known, and a recording's timeline."""

    row: Prediction
    answer: str | None = None
    track: Track | None = None

    @property
    def outcome(self) -> str | None:
        return outcome_of(self.row)


@dataclass(frozen=True)
class Strip:
    """Some RGB frames of a video, at any size, each with an outlier score from 0 to 1."""

    video: Video
    frame_indices: list[int]
    frames: list[np.ndarray]
    outlier_scores: list[float]


@dataclass(frozen=True)
class ReportData:
    """A finished run.

    Attributes:
        source_counts: Source items per class.
        is_calibrated: Whether a confidence is the chance that its row is right.
        before, after: The last stage's view of the data, without and with what it has learnt.
        outlier_meaning: A sentence on what this run's outlier score measures.
        thumbnail: Decodes an RGB frame of the video at a position of ``videos``. Slow.
    """

    title: str
    classes: list[str]
    source_counts: list[int]
    stages: list[StageSummary]
    videos: list[Video]
    is_calibrated: bool
    before: Embedding
    after: Embedding
    strips: list[Strip]
    outlier_meaning: str
    thumbnail: Callable[[int], np.ndarray]
