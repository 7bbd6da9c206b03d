"""CSV files that survive a spreadsheet: names stay text, and cells read the same afterwards."""

import csv
import io
import re
from collections.abc import Iterable, Sequence

from ..errors import InputError

# Leading apostrophes count too, so that a name's own is not taken for the guard.
_FORMULA = re.compile(r"'*[-=+@\t\r]")
_NUMBER = re.compile(r'([-+]?(?:\d+[.,]?\d*|[.,]\d+)(?:e[-+]?\d{1,2})?)\s*(%?)', re.IGNORECASE)
_CLOCK_TIME = re.compile(r'(?:(\d+):)?(\d+):([0-5]?\d(?:[.,]\d+)?)')
_SECONDS = re.compile(r'(\d+[.,]?\d*|[.,]\d+) ?s?')
# Spreadsheets save a truth value in their own language.
_YES = re.compile('1([.,]0*)?|true|yes|y|x|wahr|vrai|verdadei?ro|vero|waar|истина')
_NO = re.compile('(0([.,]0*)?)?|false|no|n|falsch|faux|falso|onwaar|ложь')


def format_csv(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    """The table as text. A ``path`` is made safe with ``./``, so that it still opens its file."""
    text = io.StringIO()
    writer = csv.writer(text, lineterminator='\n')
    quoting_writer = csv.writer(text, lineterminator='\n', quoting=csv.QUOTE_ALL)
    writer.writerow(header)
    guards = ['./' if column == 'path' else "'" for column in header]
    for row in rows:
        cells = [
            guard + cell if isinstance(cell, str) and _FORMULA.match(cell) else cell
            for guard, cell in zip(guards, row, strict=True)
        ]
        # Spreadsheets also split at these, which would start a new cell inside a name.
        may_split = any(re.search('[;\t]', cell) for cell in cells if isinstance(cell, str))
        (quoting_writer if may_split else writer).writerow(cells)
    return text.getvalue()


def unescape(cell: str) -> str:
    """Undo the apostrophe that marks a cell as text."""
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell


def read_number(cell: str, origin: str) -> float:
    """A number with a decimal point or comma, or a percentage. ``origin`` is its file and line."""
    if not (number := _NUMBER.fullmatch(unescape(cell.strip()))):
        raise InputError(f'{origin}: {cell!r} is not a number. Write one such as 0.9.')
    return _decimal(number[1]) / (100 if number[2] else 1)


def read_flag(cell: str, origin: str) -> bool:
    """Yes or no, as ``1``, ``1.0``, ``TRUE`` and the like. An empty cell is no."""
    word = cell.strip().casefold()
    if _YES.fullmatch(word):
        return True
    if _NO.fullmatch(word):
        return False
    raise InputError(f'{origin}: {cell!r} is neither yes nor no. Write 1 or 0.')


def read_seconds(cell: str, origin: str) -> float:
    """A time as seconds, ``mm:ss`` or ``hh:mm:ss``, each with or without a fraction."""
    if seconds := _SECONDS.fullmatch(cell):
        return _decimal(seconds[1])
    if not (clock := _CLOCK_TIME.fullmatch(cell)):
        raise InputError(f'{origin}: {cell!r} is not a time. Write seconds, or hh:mm:ss.')
    return round(3600 * int(clock[1] or 0) + 60 * int(clock[2]) + _decimal(clock[3]), 6)


def _decimal(digits: str) -> float:
    return float(digits.replace(',', '.'))
