"""The Jinja environment of the report and the review page, in which all text stays text."""

import jinja2
from markupsafe import Markup

from . import text
from .class_counts import tally
from .track import colour_of, drawn_bands, ticks


def make_environment(*packages: str) -> jinja2.Environment:
    """One that finds the shared templates, and those of some more ``packages``."""
    loaders = [jinja2.PackageLoader(package) for package in (*packages, __package__)]
    environment = jinja2.Environment(
        loader=jinja2.ChoiceLoader(loaders),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        finalize=_finalize,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    formats = text.clock, text.counted, text.duration, text.percent, text.shorten
    layouts = colour_of, drawn_bands, tally, ticks
    environment.filters.update({function.__name__: function for function in (*formats, *layouts)})
    return environment


def _finalize(value: object) -> object:
    """Sees every value on its way into the page, so that no template can forget a name."""
    if isinstance(value, str) and not isinstance(value, Markup):
        return text.printable(value)
    return value
