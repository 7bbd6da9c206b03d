"""Renders a finished run as one self-contained page."""

import math
import statistics
from functools import cache
from typing import Any

import jinja2
from markupsafe import Markup

from . import text
from .class_counts import predicted_counts, tally
from .confusion import Confusion
from .curves import history_curves, purity_curve
from .gallery import least_certain, scored_frames
from .report_data import ReportData, Video
from .scatter import scatter

# Every list has a cap, so that the page's size doesn't follow the number of videos or classes.
_LIMITS = dict(
    classes=24,
    stage_classes=12,
    curves=24,
    colours=10,  # as many as report.css defines
    strips=8,
    matrix_classes=20,
    mistakes=20,
    notes=100,
)


def render_report(data: ReportData) -> str:
    """The page's HTML, to be saved as UTF-8. It runs no script and fetches nothing."""
    counts = predicted_counts(data)
    coloured = tally(counts, _LIMITS['colours']).shown
    noted = [video for video in data.videos if video.note or video.label is None]
    return _template().render(
        data=data,
        limits=_LIMITS,
        unreadable=len(data.videos) - sum(counts),
        median_confidence=_median_confidence(data.videos),
        confusion=Confusion(data.videos),
        predicted=tally(counts, _LIMITS['classes']),
        coloured=coloured,
        before=scatter(data.before, coloured),
        after=scatter(data.after, coloured),
        uncertain=least_certain(data),
        noted=sorted(noted, key=lambda video: video.label is not None),
    )


def _median_confidence(videos: list[Video]) -> float | None:
    confidences = [video.confidence for video in videos if video.label is not None]
    finite = list(filter(math.isfinite, confidences))
    return statistics.median(finite) if finite else None


@cache
def _template() -> jinja2.Template:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        finalize=_finalize,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    formats = text.counted, text.duration, text.percent, text.shorten
    layouts = history_curves, purity_curve, scored_frames, tally
    environment.filters.update({function.__name__: function for function in (*formats, *layouts)})
    return environment.get_template('report.html')


def _finalize(value: Any) -> Any:
    """Sees every value on its way into the page, so that no template can forget a name."""
    is_plain_text = isinstance(value, str) and not isinstance(value, Markup)
    return text.printable(value) if is_plain_text else value
