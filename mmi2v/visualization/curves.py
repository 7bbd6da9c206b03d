"""Lays out logged values as small line charts."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from .text import number, percent

MAX_POINTS = 150


@dataclass(frozen=True)
class Meaning:
    """What a logged value measures. A share is drawn from 0% to 100%."""

    caption: str
    is_share: bool = False


_KEYS = {
    'loss': Meaning('The total loss. It usually falls, then levels off.'),
    'val.top1': Meaning('Accuracy on the answers, which training never sees.', True),
    'lr': Meaning('The learning rate.'),
}
_EXTRAS = {
    'fit': Meaning("The share of the batch's labels that the model gets right.", True),
    'outlier_share': Meaning('The share of the batch that the model sets aside as outliers.', True),
    'accepted': Meaning('The share of clips confident enough for FixMatch to learn from.', True),
    'spread': Meaning("How much the videos' features differ. Near 0, they have collapsed."),
    'agreement': Meaning("The share of a clip's neighbours that have its predicted class.", True),
    'covariance': Meaning('The part of the loss that comes from the variety within a class.'),
}
_PURITY = Meaning('The share of right labels, had the choice been made after each epoch.', True)


@dataclass(frozen=True)
class Curve:
    """One chart.

    Attributes:
        points: ``(x, y)`` in percent of the plot, from its top left corner.
        top, bottom: The labels of the vertical axis, and ``start`` and ``end`` of the other.
        skipped: How many values were not finite.
    """

    key: str
    caption: str
    skipped: int
    points: Sequence[tuple[float, float]] = ()
    last: str = ''
    top: str = ''
    bottom: str = ''
    start: str = ''
    end: str = ''


def history_curves(history: list[dict[str, float]]) -> list[Curve]:
    """A curve per key: the total loss and the accuracy first, and the learning rate last."""
    series: dict[str, list[tuple[float, float]]] = defaultdict(list)
    for record in history:
        for key, value in record.items():
            if key != 'step':
                series[key].append((record['step'], value))
    keys = sorted(series, key=lambda key: (key != 'loss', key != 'val.top1', key == 'lr'))
    return [_curve(key, _meaning(key), 'step', series[key]) for key in keys]


def purity_curve(purity_by_epoch: list[float]) -> Curve:
    return _curve('purity', _PURITY, 'epoch', list(enumerate(purity_by_epoch, 1)))


def _meaning(key: str) -> Meaning:
    if key in _KEYS:
        return _KEYS[key]
    if '.' not in key:
        return Meaning("This objective's loss.")
    return _EXTRAS.get(key.rpartition('.')[2], Meaning('A value logged during training.'))


def _curve(key: str, meaning: Meaning, unit: str, series: Sequence[tuple[float, float]]) -> Curve:
    logged = np.array(series, float)
    finite = logged[np.isfinite(logged).all(1)]
    skipped = len(logged) - len(finite)
    if not len(finite):
        return Curve(key, meaning.caption, skipped)
    steps, values = _thin(finite).T
    first_step, last_step = finite[[0, -1], 0]
    low, high = _axis_range(values, meaning.is_share)
    x = _position(steps, first_step, last_step)
    y = 100 - _position(values, low, high)
    return Curve(
        key,
        meaning.caption,
        skipped,
        points=list(zip(x.round(1).tolist(), y.round(1).tolist(), strict=True)),
        last=percent(finite[-1, 1]) if meaning.is_share else number(finite[-1, 1]),
        top=percent(high, 0) if meaning.is_share else number(high),
        bottom=percent(low, 0) if meaning.is_share else number(low),
        start=f'{first_step:,.0f}' if first_step < last_step else '',
        end=f'{unit} {last_step:,.0f}',
    )


def _axis_range(values: np.ndarray, is_share: bool) -> tuple[float, float]:
    low = values.min()
    high = values.max()
    if is_share:
        return min(low, 0.0), max(high, 1.0)
    is_constant = high - low <= 1e-9 * abs(high)  # but for the rounding of the means
    margin = (abs(high) or 1.0) if is_constant else 0.0
    return low - margin, high + margin


def _thin(rows: np.ndarray) -> np.ndarray:
    """Average neighbouring rows, so that a long training makes the page no larger."""
    if len(rows) <= MAX_POINTS:
        return rows
    starts = np.arange(MAX_POINTS) * len(rows) // MAX_POINTS
    return np.add.reduceat(rows, starts) / np.diff(starts, append=len(rows))[:, None]


def _position(values: np.ndarray, low: float, high: float) -> np.ndarray:
    return 100 * (values - low) / (high - low) if high > low else np.full(len(values), 100.0)
