"""Chooses the videos and frames that the report shows as pictures."""

import math
from collections import defaultdict
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from itertools import chain

import numpy as np

from ..cores import usable_cores
from ..errors import InputError
from ..fileio.labels import NONE
from .pictures import jpeg_uri
from .report_data import ReportData, Strip, Video

MAX_UNCERTAIN = 12
MAX_NONE = 6
MAX_OF_A_CLASS = 3
MAX_STRIP_FRAMES = 12
_THUMBNAIL_SIDE = 200
_FRAME_SIDE = 160


@dataclass(frozen=True)
class Card:
    """A video, with no ``picture`` if its file can no longer be read."""

    video: Video
    picture: str | None


@dataclass(frozen=True)
class Gallery:
    """The videos that the report shows.

    Attributes:
        by_class: Some of each class's videos, and ``none`` of those with no class, surest first.
        uncertain: The least certain of the ``decided`` videos, which the model gave a class.
    """

    by_class: dict[str, list[Card]]
    none: list[Card]
    uncertain: list[Card]
    decided: int


@dataclass(frozen=True)
class ScoredFrame:
    index: int
    picture: str
    score: float | None


def spread[T](items: Sequence[T], count: int) -> list[T]:
    """At most ``count`` of the items, evenly apart, from the first to the last."""
    places = np.linspace(0, len(items) - 1, min(count, len(items))).round().astype(int)
    return [items[place] for place in places]


def choose_gallery(data: ReportData, shown_classes: Sequence[str]) -> Gallery:
    """Only these few videos are decoded."""
    least_sure_first = sorted(range(len(data.videos)), key=lambda at: _rank(data.videos[at]))
    decided = [at for at in least_sure_first if data.videos[at].row.status == 'labelled']
    groups = defaultdict(list)
    for at in reversed(least_sure_first):
        groups[data.videos[at].outcome].append(at)
    by_class = {name: spread(groups[name], MAX_OF_A_CLASS) for name in shown_classes}
    none = spread(groups[NONE], MAX_NONE)
    uncertain = decided[:MAX_UNCERTAIN]

    chosen = sorted({*uncertain, *none, *chain(*by_class.values())})
    with ThreadPoolExecutor(usable_cores()) as pool:
        pictures = dict(zip(chosen, pool.map(partial(_thumbnail, data), chosen), strict=True))

    def cards(positions: list[int]) -> list[Card]:
        return [Card(data.videos[at], pictures[at]) for at in positions]

    class_cards = {name: cards(positions) for name, positions in by_class.items()}
    return Gallery(class_cards, cards(none), cards(uncertain), len(decided))


def scored_frames(strip: Strip) -> list[ScoredFrame]:
    frames = []
    for position in spread(range(len(strip.frames)), MAX_STRIP_FRAMES):
        score = strip.outlier_scores[position]
        picture = jpeg_uri(strip.frames[position], _FRAME_SIDE)
        index = strip.frame_indices[position]
        frames.append(ScoredFrame(index, picture, score if math.isfinite(score) else None))
    return frames


def _rank(video: Video) -> float:
    """The confidence, of which an unknown one is the lowest."""
    confidence = video.row.confidence
    return -math.inf if confidence is None or math.isnan(confidence) else confidence


def _thumbnail(data: ReportData, position: int) -> str | None:
    try:
        frame = data.thumbnail(position)
    except InputError, OSError:  # a file that has gone since must not cost the whole report
        return None
    return jpeg_uri(frame, _THUMBNAIL_SIDE)
