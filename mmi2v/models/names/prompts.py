"""The sentences by which a text encoder is asked about a class."""

import re
from collections.abc import Container

TEMPLATES = ('{}', 'a video of {}.', 'a video of a person doing {}.', 'a person {}')


def prompts_for(name: str, dictionary: Container[str]) -> list[str]:
    """Sentences with the name as it is written, and with its verb as captions would have it."""
    words = as_words(name)
    forms = dict.fromkeys([words, as_gerund(words, dictionary)])
    return [template.format(form) for form in forms for template in TEMPLATES]


def as_words(name: str) -> str:
    """``ApplyEyeMakeup`` and ``03_apply-eye_makeup`` to ``apply eye makeup``."""
    unnumbered = re.sub(r'^\d+[._-]+(?=\D)', '', name)
    return ' '.join(re.sub(r'(?<=[a-z])(?=[A-Z])|[_-]', ' ', unnumbered).lower().split())


def as_gerund(phrase: str, dictionary: Container[str]) -> str:
    """``kick ball`` to ``kicking ball``. A phrase stays as it is unless that gives a known word."""
    if re.search(r'ing\b', phrase):
        return phrase
    verb, space, rest = phrase.partition(' ')
    stems = (verb.removesuffix('e'), verb, verb + verb[-1:])
    known = (f'{stem}ing' for stem in stems if f'{stem}ing' in dictionary)
    return next(known, verb) + space + rest
