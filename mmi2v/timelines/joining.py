"""Joins the windows of one recording into stretches that don't flicker."""

from bisect import bisect
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

# No window is trusted to rule a label out by more than this, so that one can't break a stretch.
_LEAST_CHANCE = 0.05
# In nats times seconds. A stretch inside another must outweigh two changes.
_COST_OF_A_CHANGE = 1.5


class Stretch(NamedTuple):
    """``column`` is its label's column of the chances, and ``chances`` are its windows' mean."""

    start: float
    end: float
    column: int
    chances: np.ndarray


def join_windows(
    starts: np.ndarray, ends: np.ndarray, chances: np.ndarray, cuts: Sequence[float] = ()
) -> list[Stretch]:
    """Stretches that cover the windows' time with no gap.

    Args:
        starts: ``(N,)`` seconds, ascending, and ``ends`` likewise.
        chances: ``(N, L)`` probabilities of the labels, one of which may be "none".
        cuts: Times of hard cuts. A boundary that is near one moves to it.
    """
    centres = (starts + ends) / 2
    step = float(np.median(np.diff(centres))) if len(centres) > 1 else 1
    columns = _likeliest_path(step * np.log(chances + _LEAST_CHANCE))
    changes = (np.flatnonzero(np.diff(columns)) + 1).tolist()
    times = [float(starts[0])]
    for after in changes:
        pair = slice(after - 1, after + 1)
        time = _crossing(centres[pair], chances[pair][:, columns[pair]])
        reach = float(ends[after] - starts[after]) / 2
        times.append(max(_nearest_cut(time, cuts, reach), times[-1]))
    times.append(float(ends[-1]))
    runs = pairwise([0, *changes, len(columns)])
    stretches: list[Stretch] = []
    for (start, end), (first, stop) in zip(pairwise(times), runs, strict=True):
        stretch = Stretch(
            start, end, int(columns[first]), _mean(chances[first:stop], columns[first])
        )
        if stretches and stretches[-1].column == stretch.column:
            stretches[-1] = stretches[-1]._replace(end=end)
        elif end > start:  # both ends of a very short run may have moved to one cut
            stretches.append(stretch)
    return stretches


def _likeliest_path(evidence: np.ndarray) -> np.ndarray:
    """Viterbi's path through ``(N, L)`` log-chances, where every change costs the same."""
    total = evidence[0]
    stays = np.ones(evidence.shape, bool)
    leaders = np.zeros(len(evidence), int)
    for at in range(1, len(evidence)):
        leaders[at] = total.argmax()
        by_changing = total.max() - _COST_OF_A_CHANGE
        stays[at] = total >= by_changing
        total = np.maximum(total, by_changing) + evidence[at]
    path = np.full(len(evidence), total.argmax())
    for at in range(len(evidence) - 1, 0, -1):
        path[at - 1] = path[at] if stays[at, path[at]] else leaders[at]
    return path


def _mean(chances: np.ndarray, column: int) -> np.ndarray:
    """In the rare run that its neighbours have decided, its label changes places with the best."""
    mean = chances.mean(0)
    pair = [column, int(mean.argmax())]
    mean[pair] = mean[pair[::-1]]
    return mean


def _crossing(centres: np.ndarray, chances: np.ndarray) -> float:
    """When, between two windows, the second label overtakes the first. ``chances`` is 2 x 2."""
    lead_before = max(chances[0, 0] - chances[0, 1], 1e-6)
    lead_after = max(chances[1, 1] - chances[1, 0], 1e-6)
    return float(np.interp(0, [-lead_before, lead_after], centres))


def _nearest_cut(time: float, cuts: Sequence[float], reach: float) -> float:
    after = bisect(cuts, time)
    near = [cut for cut in cuts[max(after - 1, 0) : after + 1] if abs(cut - time) <= reach]
    return min(near, key=lambda cut: abs(cut - time), default=time)
