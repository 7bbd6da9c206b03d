"""What a recording shows when, and its layout as a strip of coloured bands."""

import heapq
import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from ..fileio.labels import NONE

COLOURS = 10  # as many as base.css defines
MAX_BANDS = 1000
_MOST_TICKS = 6
_TICK_SECONDS = (1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200)


class Band(NamedTuple):
    """A stretch of time, in seconds, and its class or ``none``."""

    start: float
    end: float
    label: str
    confidence: float | None = None
    is_given: bool = False


def painted(bands: Iterable[Band], stroke: Band) -> list[Band]:
    """The bands in time order, with ``stroke`` in place of whatever it covers."""
    pieces = [stroke]
    for band in bands:
        if band.end <= stroke.start or band.start >= stroke.end:
            pieces.append(band)
            continue
        pieces.append(band._replace(end=stroke.start))
        pieces.append(band._replace(start=stroke.end))
    return sorted((band for band in pieces if band.end > band.start), key=lambda band: band.start)


@dataclass(frozen=True)
class Track:
    """Bands in time order that fill the time from ``start`` to ``end``."""

    start: float
    end: float
    bands: list[Band]

    @classmethod
    def of(cls, start: float, end: float, found: Iterable[Band]) -> Track:
        """``found`` are in time order. The time between them shows no class."""
        bands = []
        reached = start
        for band in found:
            bands += [Band(reached, band.start, NONE), band]
            reached = band.end
        bands.append(Band(reached, end, NONE))
        return cls(start, end, bands).between(start, end)

    def between(self, start: float, end: float) -> Track:
        start = max(start, self.start)
        end = min(end, self.end)
        cut = (
            band._replace(start=max(band.start, start), end=min(band.end, end))
            for band in self.bands
        )
        return Track(start, end, [band for band in cut if band.end > band.start])

    def under(self, strokes: Iterable[Band]) -> Track:
        bands = self.bands
        for stroke in strokes:
            bands = painted(bands, stroke)
        return replace(self, bands=bands).between(self.start, self.end)

    def band_at(self, seconds: float) -> Band:
        return next((band for band in self.bands if seconds < band.end), self.bands[-1])

    def beside(self, band: Band, side: int) -> str:
        """The label before (-1) or after (1) one of the bands."""
        at = self.bands.index(band) + side
        return self.bands[at].label if at in range(len(self.bands)) else NONE

    def percent_at(self, seconds: float) -> float:
        return round(100 * (seconds - self.start) / (self.end - self.start), 3)


def drawn_bands(track: Track) -> list[Band]:
    """The longest bands, since the rest are too thin to see. No class is the background."""
    bands = (band for band in track.bands if band.label != NONE or band.is_given)
    longest = heapq.nlargest(MAX_BANDS, bands, key=lambda band: band.end - band.start)
    return sorted(longest, key=lambda band: band.start)


def ticks(track: Track) -> range:
    """Round times to mark, which leave room for the last one's text."""
    seconds = track.end - track.start
    least_step = seconds / _MOST_TICKS
    step = next((step for step in _TICK_SECONDS if step >= least_step), math.ceil(least_step))
    first = math.ceil(track.start / step) * step
    return range(first, math.ceil(track.end - least_step * 0.8), step)


def colour_of(label: str, classes: Sequence[str]) -> str:
    """The name of a class's colour in base.css."""
    return f'colour-{classes.index(label) % COLOURS if label in classes else "other"}'
