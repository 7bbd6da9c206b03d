"""What the handlers of the page's requests share."""

from functools import cache
from typing import NamedTuple

import flask
import jinja2

from ..visualization.catalogue import Entry
from ..visualization.templating import make_environment
from .folder import ReviewedFolder
from .media import Media
from .retraining import Retrainer
from .verdicts import Verdicts


class Review(NamedTuple):
    """A work folder that is open on the page."""

    folder: ReviewedFolder
    media: Media
    retrainer: Retrainer


def current() -> Review:
    return flask.current_app.extensions['review']


def entry_named(key: str, verdicts: Verdicts) -> Entry:
    if key not in verdicts.catalogue.by_key:
        flask.abort(404, 'This video is not in the run any more.')
    return verdicts.catalogue.by_key[key]


def render(template: str, **values: object) -> str:
    return _environment().get_template(template).render(run=current().folder.path.name, **values)


@cache
def _environment() -> jinja2.Environment:
    environment = make_environment(__package__)
    environment.globals['url'] = flask.url_for
    return environment
