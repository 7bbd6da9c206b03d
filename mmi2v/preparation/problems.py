"""Saying everything that is wrong at once, so that one round of mending is enough."""

import sys
from collections.abc import Callable, Iterable, Sequence

from ..errors import InputError

NAMES_SHOWN = 10


def map_all[Item, Result](
    function: Callable[[Item], Result], items: Iterable[Item]
) -> list[Result]:
    """Like ``map``, but go on after an InputError, and raise all the messages together."""
    results = []
    messages = []
    for item in items:
        try:
            results.append(function(item))
        except InputError as error:
            messages.append(str(error))
    if messages:
        raise InputError('\n'.join(dict.fromkeys(messages)))
    return results


def listing(names: Sequence[object]) -> str:
    """The first few names, each on an indented line of its own."""
    lines = list(names[:NAMES_SHOWN])
    if len(names) > NAMES_SHOWN:
        lines.append(f'and {len(names) - NAMES_SHOWN:,} more')
    return ''.join(f'\n  {line}' for line in lines)


def warn(message: str) -> None:
    sys.stdout.flush()  # keeps a warning beside its task when both streams go to one log
    print(f'warning: {message}', file=sys.stderr)
