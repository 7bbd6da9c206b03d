"""Renders a finished run as one self-contained page."""

from functools import cache

import jinja2

from .class_counts import tally
from .confusion import Confusion
from .curves import history_curves, purity_curve
from .gallery import choose_gallery, scored_frames
from .overview import Overview
from .report_data import ReportData
from .scatter import scatter
from .templating import make_environment
from .track import COLOURS

# Every list has a cap, so that the page's size doesn't follow the number of videos or classes.
_LIMITS = dict(
    classes=24,
    stage_classes=12,
    curves=24,
    strips=8,
    timelines=40,
    matrix_classes=20,
    mistakes=20,
    notes=100,
)


def render_report(data: ReportData) -> str:
    """The page's HTML, to be saved as UTF-8. It runs no script and fetches nothing."""
    overview = Overview.of([video.row for video in data.videos], data.classes, data.is_calibrated)
    predicted = tally(overview.counts, _LIMITS['classes'])
    coloured = tally(overview.counts, COLOURS).shown
    noted = [video for video in data.videos if video.row.note or video.outcome is None]
    return _template().render(
        data=data,
        limits=_LIMITS,
        overview=overview,
        confusion=Confusion(data.videos, data.classes),
        predicted=predicted,
        coloured=coloured,
        before=scatter(data.before, coloured),
        after=scatter(data.after, coloured),
        gallery=choose_gallery(data, [data.classes[label] for label in predicted.shown]),
        recordings=[video for video in data.videos if video.track],
        noted=sorted(noted, key=lambda video: video.outcome is not None),
    )


@cache
def _template() -> jinja2.Template:
    environment = make_environment()
    layouts = history_curves, purity_curve, scored_frames
    environment.filters.update({function.__name__: function for function in layouts})
    return environment.get_template('report.html')
