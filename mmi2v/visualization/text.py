"""Turns names and numbers into text that is fit to show."""

import math
import re

# Controls, lone surrogates, and the marks that reverse the direction of the text after them.
_UNPRINTABLE = re.compile('[\x00-\x1f\x7f-\x9f\ud800-\udfff\u202a-\u202e\u2066-\u2069]')
_UNKNOWN = '–'


def printable(text: str) -> str:
    r"""Spell out what can't be shown. A file name's undecodable byte reads as ``\xff``."""
    return _UNPRINTABLE.sub(_spell_out, text)


def _spell_out(match: re.Match[str]) -> str:
    code = ord(match[0])
    if 0xDC80 <= code <= 0xDCFF:
        return f'\\x{code - 0xDC00:02x}'
    return match[0].encode('unicode_escape').decode()


def shorten(text: str, limit: int) -> str:
    """Cut the middle, since names in one folder tend to differ at their ends."""
    if len(text) <= limit:
        return text
    head = (limit - 1) // 2
    return f'{text[:head]}…{text[head + 1 - limit :]}'


def percent(share: float | None, decimals: int = 1) -> str:
    """Only none reads as 0%, and only all as 100%."""
    if share is None or not math.isfinite(share):
        return _UNKNOWN
    step = 10.0 ** (-2 - decimals)
    if 0 < share <= step / 2:
        return f'<{step:.{decimals}%}'
    if 1 - step / 2 <= share < 1:
        return f'>{1 - step:.{decimals}%}'
    return f'{share:.{decimals}%}'


def number(value: float) -> str:
    if not math.isfinite(value):
        return _UNKNOWN
    return f'{value:,.0f}' if 100 <= abs(value) < 1e6 else f'{value:.3g}'


def counted(count: int, singular: str = '', plural: str = '') -> str:
    """``1 video`` or ``1,200 videos``, or the number alone."""
    noun = singular if count == 1 or not singular else plural or f'{singular}s'
    return f'{count:,} {noun}'.rstrip()


def clock(seconds: float) -> str:
    """``1:05`` or ``2:01:05``, as a player shows a time."""
    minutes, rest = divmod(int(seconds), 60)
    hours, minutes = divmod(minutes, 60)
    return f'{hours}:{minutes:02}:{rest:02}' if hours else f'{minutes}:{rest:02}'


def duration(seconds: float) -> str:
    if seconds < 10:
        return f'{seconds:.1f} s'
    minutes, rest = divmod(round(seconds), 60)
    if minutes >= 60:
        return f'{minutes // 60} h {minutes % 60} min'
    return f'{minutes} min {rest} s' if minutes else f'{rest} s'
