"""What the pages load: their state, styles, pictures and films, and the downloads."""

import io

import flask
from flask import request

from ..errors import require_choice
from ..fileio.label_file import format_labels
from ..predictions import format_predictions
from ..timelines.formats import format_events
from .context import current, entry_named, render

resources = flask.Blueprint('resources', __name__)

_KEPT_BY_THE_BROWSER = 'private, max-age=86400'  # a key names the content


@resources.get('/state')
def state() -> dict:
    progress = current().retrainer.progress  # first, so that a finished run's results are seen
    return progress._asdict() | current().folder.stamps()._asdict()


@resources.get('/style.css')
def style() -> flask.Response:
    return flask.Response(render('review.css'), mimetype='text/css')


@resources.get('/still/<key>')
def still(key: str) -> flask.Response:
    segment = entry_named(key, current().folder.verdicts()).segment
    return _media(current().media.still(segment, request.args.get('at', None, float)), 'image/jpeg')


@resources.get('/example/<key>')
def example(key: str) -> flask.Response:
    examples = current().folder.verdicts().catalogue.examples
    found = next((entry for entry in examples if entry.key == key), None) or flask.abort(404)
    return _media(current().media.still(found.segment), 'image/jpeg')


@resources.get('/film/<key>')
def film(key: str) -> flask.Response:
    segment = entry_named(key, current().folder.verdicts()).segment
    return _media(current().media.piece(segment, request.args.get('piece', 0, int)), 'video/webm')


@resources.get('/download/<name>')
def download(name: str) -> flask.Response:
    """The tables, with every label that has been saved."""
    verdicts = current().folder.verdicts()
    tables = {
        'labels.csv': lambda: format_labels(verdicts.given_rows),
        'predictions.csv': lambda: format_predictions(verdicts.rows()),
        'segments.csv': lambda: format_events(verdicts.events()),
    }
    require_choice('The download', name, tables)
    content = io.BytesIO(tables[name]().encode('utf-8', 'surrogateescape'))
    return flask.send_file(content, 'text/csv', as_attachment=True, download_name=name)


def _media(content: bytes, mimetype: str) -> flask.Response:
    response = flask.send_file(io.BytesIO(content), mimetype)
    response.headers['Cache-Control'] = _KEPT_BY_THE_BROWSER
    return response
