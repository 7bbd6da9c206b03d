"""The pages, which the server draws. A script in the browser only adds keys and the player."""

import math
from collections.abc import Sequence
from urllib.parse import urlencode

import flask
from flask import request, url_for
from werkzeug import Response

from ..fileio.labels import NONE
from ..visualization.catalogue import Entry, file_of
from ..visualization.class_counts import tally
from .checking import read_check
from .context import current, entry_named, render
from .listing import LISTS, ORDERS, STATUSES, Query
from .media import Film
from .verdicts import Verdicts

pages = flask.Blueprint('pages', __name__)

_CARDS_ON_A_PAGE = 48
_ALIKE = 12
_EXAMPLES = 6
_CLASSES_IN_OVERVIEW = 200
_TIMELINES_IN_OVERVIEW = 20
_CLOSE_UP_SECONDS = 120


@pages.before_request
def _read_folder() -> None:
    flask.g.stamps = current().folder.stamps()  # first, so that no later change is missed
    flask.g.verdicts = current().folder.verdicts()


@pages.get('/')
def suggested() -> Response:
    """The first of the videos that are worth most."""
    query = Query('suggested')
    if entries := query.entries(flask.g.verdicts):
        return flask.redirect(_link(query, entries[0]))
    return flask.redirect(_link(query))


@pages.get('/video/<key>')
def video(key: str) -> str:
    verdicts = flask.g.verdicts
    entry = entry_named(key, verdicts)
    query = Query.of(request.args)
    entries = query.entries(verdicts, entry)
    place = entries.index(entry) if entry in entries else None
    earlier = entries[:place][-1:] if place else []
    later = entries[place + 1 :][:1] if place is not None else []
    catalogue = verdicts.catalogue
    recordings = (
        video
        for video in catalogue.videos
        if video.track and file_of(video.segment) == file_of(entry.segment)
    )
    is_seen = entry.segment.is_readable
    return _page(
        'video.html',
        query.among if query.among == 'suggested' else 'browse',
        **_player(entry),
        **_timeline(entry, verdicts),
        query=query,
        heading=LISTS[query.among],
        place=place,
        count=len(entries),
        previous=_link(query, earlier[0]) if earlier else '',
        following=_link(query, *later),
        upcoming=later[0] if later else None,
        recording=next(recordings, None) if entry.segment.is_window else None,
        alike=catalogue.most_like(entry, _ALIKE) if is_seen else [],
        examples=catalogue.examples_like(entry, _EXAMPLES) if is_seen else [],
    )


@pages.get('/browse')
def browse() -> str:
    query = Query.of(request.args)
    entries = query.entries(flask.g.verdicts)
    last_page = max(math.ceil(len(entries) / _CARDS_ON_A_PAGE), 1)
    page = min(max(request.args.get('page', 1, int), 1), last_page)
    examples = flask.g.verdicts.catalogue.examples
    of_class = [at for at, example in enumerate(examples) if example.row.label == query.label]
    return _page(
        'browse.html',
        query.among if query.among in ('suggested', 'doubted', 'changed') else 'browse',
        query=query,
        choices=dict(
            lists=LISTS,
            orders=ORDERS,
            classes=_or_any([*flask.g.verdicts.classes, NONE]),
            statuses=_or_any(STATUSES),
        ),
        count=len(entries),
        keys=' '.join(entry.key for entry in entries),
        entries=entries[(page - 1) * _CARDS_ON_A_PAGE :][:_CARDS_ON_A_PAGE],
        page=page,
        last_page=last_page,
        examples=of_class[:_EXAMPLES],
    )


@pages.get('/check')
def check() -> str:
    """The next video of the sample, with no hint of the model's answer, and then the result."""
    progress = read_check(current().folder.path, flask.g.verdicts)
    if progress and progress.waiting and 'result' not in request.args:
        return _page('checking.html', 'check', check=progress, **_player(progress.waiting))
    return _page('check.html', 'check', check=progress)


@pages.get('/overview')
def overview() -> str:
    verdicts = flask.g.verdicts
    figures = verdicts.overview()
    recordings = Query('recordings').entries(verdicts)
    return _page(
        'overview.html',
        'overview',
        overview=figures,
        predicted=tally(figures.counts, _CLASSES_IN_OVERVIEW),
        recordings=recordings[:_TIMELINES_IN_OVERVIEW],
        recording_count=len(recordings),
    )


def _page(template: str, tab: str, **values: object) -> str:
    verdicts = flask.g.verdicts
    counts = {name: len(Query(name).entries(verdicts)) for name in ('doubted', 'changed')}
    return render(
        template, tab=tab, verdicts=verdicts, stamps=flask.g.stamps, counts=counts, **values
    )


def _link(query: Query, entry: Entry | None = None) -> str:
    """To one video of a list, or to the list."""
    path = url_for('.video', key=entry.key) if entry else url_for('.browse')
    return f'{path}?{urlencode(query.arguments())}'


def _or_any(values: Sequence[str]) -> list[tuple[str, str]]:
    return [('', 'Any'), *((value, value) for value in values)]


def _player(entry: Entry) -> dict:
    fault = current().media.fault_of(entry.segment) if entry.segment.is_readable else ''
    return dict(entry=entry, film=Film.of(entry.segment), fault=fault)


def _timeline(entry: Entry, verdicts: Verdicts) -> dict:
    """A recording's timeline, the part of it around the chosen time, and the band there."""
    if not entry.track:
        return dict(track=None, at=None)
    track = verdicts.track_of(entry)
    at = min(max(track.start, request.args.get('at', track.start, float)), track.end)
    start = min(at - _CLOSE_UP_SECONDS / 2, track.end - _CLOSE_UP_SECONDS)
    close_up = track.between(start, max(start, track.start) + _CLOSE_UP_SECONDS)
    return dict(track=track, close_up=close_up, band=track.band_at(at), at=at)
