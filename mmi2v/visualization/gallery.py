"""Chooses the videos and frames that the report shows as pictures."""

import heapq
import math
from dataclasses import dataclass

import numpy as np

from ..errors import InputError
from .pictures import jpeg_uri
from .report_data import ReportData, Strip, Video

MAX_UNCERTAIN = 12
MAX_STRIP_FRAMES = 12
_THUMBNAIL_SIDE, _FRAME_SIDE = 288, 160


@dataclass(frozen=True)
class Card:
    """A video, with no ``picture`` if its file can no longer be read."""

    video: Video
    picture: str | None


@dataclass(frozen=True)
class ScoredFrame:
    index: int
    picture: str
    score: float | None


def least_certain(data: ReportData) -> list[Card]:
    """Only these few videos are decoded. A confidence of NaN ranks as the lowest."""
    ranked = (
        (-math.inf if math.isnan(video.confidence) else video.confidence, position)
        for position, video in enumerate(data.videos)
        if video.label is not None
    )
    lowest = heapq.nsmallest(MAX_UNCERTAIN, ranked)
    return [Card(data.videos[position], _thumbnail(data, position)) for _, position in lowest]


def _thumbnail(data: ReportData, position: int) -> str | None:
    try:
        frame = data.thumbnail(position)
    except (InputError, OSError):  # a file that has gone since must not cost the whole report
        return None
    return jpeg_uri(frame, _THUMBNAIL_SIDE)


def scored_frames(strip: Strip) -> list[ScoredFrame]:
    """A long strip is thinned evenly, and keeps its first and last frames."""
    count = len(strip.frames)
    frames = []
    for position in np.linspace(0, count - 1, min(count, MAX_STRIP_FRAMES)).round().astype(int):
        score = strip.outlier_scores[position]
        picture = jpeg_uri(strip.frames[position], _FRAME_SIDE)
        index = strip.frame_indices[position]
        frames.append(ScoredFrame(index, picture, score if math.isfinite(score) else None))
    return frames
