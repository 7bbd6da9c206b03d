"""A run's classes, and the file that names and describes them."""

import csv
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from ..errors import InputError
from .items import normalise
from .tables import unescape
from .text import (
    SPREADSHEET_SUFFIXES,
    bare_word,
    cells_of,
    delimiter_of,
    find_columns,
    read_lines,
    with_content,
)

MAX_CLASSES = 10_000

_HEADER_WORDS = {
    'name': 'name names classname labelname class classes label labels category action',
    'description': 'description descriptions prompt',
    'number': 'id number index classid labelid classindex',
}
# Alone on its line, a word such as "action" may be a class.
_LONE_HEADERS = frozenset(_HEADER_WORDS['name'].split()) - {'action', 'category'}
_LINES_UP_TO_HEADER = 3
_FIRST_CELL = re.compile(r'(?:"(?:[^"]|"")*"|[^":,;\t]*)([,;\t])')
_NUMBER_FIRST = re.compile(r'(\d{1,5})[.):]?\s+(\S.*)')
_NAME_AND_DESCRIPTION = re.compile(r'"((?:[^"]|"")*)"(?::\s*(.*))?|(.*?)(?::(?:\s+(.*))?)?')


@dataclass(frozen=True)
class Classes:
    """Class names in the order of their numbers.

    Attributes:
        descriptions: What a video of the class shows, by name, where one is given.
        name_of_number: The numbers that labels use, where a file gives the classes its own.
    """

    names: list[str]
    descriptions: dict[str, str] = field(default_factory=dict)
    name_of_number: dict[int, str] = field(default_factory=dict)


def read_classes(path: Path) -> Classes:
    """One class a line: its name, with or without a number before it and a description after."""
    lines = [
        line for _, line in with_content(read_lines(path)) if not line.startswith(('# ', '```'))
    ]
    try:
        entries = _entries(path, lines)
    except csv.Error as error:
        raise InputError(f'{path} is not a list of classes: {error}.') from error
    names = [normalise(unescape(entry.get('name', ''))) for entry in entries]
    check_classes(names, path)
    descriptions = {
        name: normalise(entry['description'])
        for name, entry in zip(names, entries, strict=True)
        if entry.get('description')
    }
    numbers = [entry.get('number', '').removesuffix('.0') for entry in entries]
    if not all(map(str.isdecimal, numbers)):
        return Classes(names, descriptions)
    name_of_number = dict(sorted(zip(map(int, numbers), names, strict=True)))
    if len(name_of_number) < len(names):
        raise InputError(f'{path} gives one number to two classes.')
    return Classes(list(name_of_number.values()), descriptions, name_of_number)


def check_classes(classes: Sequence[str], origin: object) -> None:
    if not 2 <= len(classes) <= MAX_CLASSES:
        count = f'over {MAX_CLASSES:,}' if len(classes) > MAX_CLASSES else len(classes)
        raise InputError(f'{origin} has {count} classes, but needs from 2 to {MAX_CLASSES:,}.')
    seen: dict[str, str] = {}
    for name in classes:
        if not name:
            raise InputError(f'{origin} has a class with no name.')
        if (key := name.casefold()) in seen:
            raise InputError(f'{origin} has both {seen[key]!r} and {name!r}. Use one spelling.')
        seen[key] = name


def _entries(path: Path, lines: list[str]) -> list[dict[str, str]]:
    """Each class's ``name``, ``description`` and ``number``, as far as its line has them."""
    for position, line in enumerate(lines[:_LINES_UP_TO_HEADER]):
        delimiter = delimiter_of(line).replace(' ', '\t')
        columns = find_columns(cells_of(line, delimiter), _HEADER_WORDS)
        is_header = len(columns) > 1 or (position == 0 and bare_word(line) in _LONE_HEADERS)
        if 'name' in columns and is_header:
            body = (f'{row} ' for row in lines[position + 1 :] if row != line)
            rows = csv.reader(body, delimiter=delimiter, skipinitialspace=True)
            return [
                {key: row[at].strip() for key, at in columns.items() if at < len(row)}
                for row in rows
            ]
    lines = [line.strip(' \t,;') for line in lines]
    # In other files, a comma is part of a name.
    if path.suffix.lower() in {'.csv', *SPREADSHEET_SUFFIXES}:
        lines = list(map(_as_typed, lines))
    return _typed_entries(lines)


def _as_typed(line: str) -> str:
    """A table's row, as a person would type it."""
    after_first_cell = _FIRST_CELL.match(line)
    if not after_first_cell:
        return line
    cells = cells_of(line, after_first_cell[1])
    number = f'{cells.pop(0)} ' if cells[0].isdecimal() else ''
    name = cells[0].replace('"', '""')
    return f'{number}"{name}": {", ".join(filter(None, cells[1:]))}'


def _typed_entries(lines: list[str]) -> list[dict[str, str]]:
    """``[number] name[: description]``. Numbers count only if they run on from 0 or 1."""
    numbered = [match for line in lines if (match := _NUMBER_FIRST.fullmatch(line))]
    numbers = sorted(int(match[1]) for match in numbered)
    if lines and numbers in (list(range(len(lines))), list(range(1, len(lines) + 1))):
        entries = [_described(match[2]) | {'number': match[1]} for match in numbered]
        if len({entry['name'] for entry in entries}) == len(entries):
            return entries
    return list(map(_described, lines))


def _described(line: str) -> dict[str, str]:
    parts = _NAME_AND_DESCRIPTION.fullmatch(line.replace('\t', ': ', 1))
    assert parts
    name = parts[3] if parts[1] is None else parts[1].replace('""', '"')
    return {'name': name, 'description': parts[2] or parts[4] or ''}
