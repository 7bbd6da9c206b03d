"""Serves the review page on this machine's loopback address."""

import logging
import secrets
import socket
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

import flask
import waitress
from werkzeug.exceptions import HTTPException

from ..errors import InputError
from .actions import actions
from .context import Review, current, render
from .folder import ReviewedFolder
from .guard import HEADERS, guarded
from .media import Media
from .pages import pages
from .resources import resources
from .retraining import Retrainer

_LOOPBACK = '127.0.0.1'
_THREADS = 12  # a browser opens six connections, and there may be two


def serve(folder: Path, port: int = 0, modules: Sequence[str] = ()) -> None:
    """Print the page's link, and serve it until interrupted. Port 0 takes any free one."""
    review = open_review(folder, modules)
    token = secrets.token_urlsafe(24)
    try:
        listener = socket.create_server((_LOOPBACK, port))
    except (OSError, OverflowError) as error:
        raise InputError(f'Port {port} cannot be used ({error}). Give another --port.') from error
    port = listener.getsockname()[1]
    logging.getLogger('waitress.queue').setLevel(logging.ERROR)  # a page of pictures is a burst
    server = waitress.create_server(make_app(review, token), sockets=[listener], threads=_THREADS)
    print(
        f'Open http://{_LOOPBACK}:{port}/{token}/\n'
        f'From another machine, first run there: ssh -N -L {port}:{_LOOPBACK}:{port} THIS_MACHINE\n'
        'Labels are saved as you go. Ctrl+C stops the page.',
        flush=True,
    )
    with closing(review.retrainer):
        review.retrainer.warm_up()
        server.run()


def open_review(folder: Path, modules: Sequence[str] = ()) -> Review:
    reviewed = ReviewedFolder(folder)
    media = Media(reviewed.verdicts().catalogue.cache_dir)
    return Review(reviewed, media, Retrainer(reviewed.path, modules))


def make_app(review: Review, token: str) -> flask.Flask:
    app = flask.Flask(__package__)
    app.config['MAX_FORM_MEMORY_SIZE'] = None  # a form may name every video
    app.extensions['review'] = review
    for blueprint in (pages, actions, resources):
        app.register_blueprint(blueprint)
    for kind in (InputError, OSError, HTTPException):
        app.register_error_handler(kind, _explain)
    app.after_request(_add_headers)
    app.wsgi_app = guarded(app.wsgi_app, token)  # type: ignore[method-assign, assignment]
    return app


def _explain(error: Exception) -> tuple[str | dict, int]:
    status = (error.code or 500) if isinstance(error, HTTPException) else 400
    text = str(error.description if isinstance(error, HTTPException) else error)
    if flask.request.method == 'POST':
        return dict(error=text), status
    return render('error.html', error=text, stamps=current().folder.stamps()), status


def _add_headers(response: flask.Response) -> flask.Response:
    response.headers.update(HEADERS)
    response.headers.setdefault('Cache-Control', 'no-store')
    return response
