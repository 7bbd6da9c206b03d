"""Reads mmaction's list files, and tables of paths and labels as spreadsheets save them."""

import csv
import os
import re
from collections.abc import Iterator
from pathlib import Path

from ..errors import InputError
from .items import IMAGE_SUFFIXES, VIDEO_SUFFIXES, Item, normalise
from .tables import unescape

Row = dict[str, str]

_COLUMNS = {
    'path': 'path filepath filename file videopath imagepath framedir video image clip name id',
    'label': 'label class classname category action classid labelid target answer',
    'offset': 'offset',
    'frames': 'frames totalframes numframes',
    'confidence': 'confidence',
    'selected': 'selected',
}
_SUFFIX = '|'.join(re.escape(suffix) for suffix in sorted(IMAGE_SUFFIXES | VIDEO_SUFFIXES))
# A path ends at its last media suffix, so it may hold spaces, commas and semicolons.
_MEDIA_PATH = re.compile(rf'.*(?:{_SUFFIX})(?=[\s,;]|$)', re.IGNORECASE)
_QUOTED = re.compile(r'"((?:[^"]|"")*)"')
_LINES_ABOVE_HEADER = 10


def read_lines(path: Path) -> list[tuple[int, str]]:
    """The lines that hold anything, with their numbers."""
    try:
        text = path.read_text(encoding='utf-8-sig')
    except UnicodeDecodeError as error:
        raise InputError(f'{path} is not UTF-8 text. Save it as "CSV UTF-8".') from error
    if '\0' in text:
        raise InputError(f'{path} is not UTF-8 text. Save it as "CSV UTF-8".')
    lines = enumerate(text.split('\n'), 1)
    return [(number, line) for number, line in lines if re.search(r'[^\s,;"]', line)]


def read_list(path: Path, root: Path | None = None) -> list[Item]:
    """The items of a list, each once. Relative paths start at ``root``, or else at the list."""
    return [item for item, _ in read_rows(path, root)]


def read_rows(path: Path, root: Path | None = None) -> list[tuple[Item, Row]]:
    """Like :func:`read_list`, with each item's other columns."""
    root = (root or path.parent).absolute()
    found: dict[tuple, tuple[Item, Row]] = {}
    for number, row in _rows(path, root):
        item = _item(row, root, f'{path}:{number}')
        first, _ = found.setdefault((item.path, item.offset, item.frames), (item, row))
        if first.label != item.label:
            raise InputError(
                f'{item.origin}: {item.name} has the label {item.label!r} here, but '
                f'{first.label!r} at {first.origin}. Keep one of the two rows.'
            )
    return list(found.values())


def _rows(path: Path, root: Path) -> Iterator[tuple[int, Row]]:
    lines = read_lines(path)
    for position, (_, line) in enumerate(lines[:_LINES_ABOVE_HEADER]):
        if re.search(rf'({_SUFFIX})\b', line, re.IGNORECASE) and not line.startswith('#'):
            break
        delimiter = max('\t;,', key=line.count) if re.search('[\t;,]', line) else ' '
        columns = _header(_cells(line, delimiter))
        if 'path' in columns and not (root / _split_path(line.strip(), root)[0]).is_dir():
            lines = [entry for entry in lines[position + 1 :] if entry[1] != line]
            if delimiter != ' ':
                width = len(_cells(line, delimiter))
                for number, text in lines:
                    yield number, _named_row(text, delimiter, columns, width, f'{path}:{number}')
                return
            break
    for number, line in lines:
        yield number, _plain_row(line.strip(), root, f'{path}:{number}')


def _cells(line: str, delimiter: str) -> list[str]:
    cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))
    return [cell.strip() for cell in cells]


def _header(cells: list[str]) -> dict[str, int]:
    names = [re.sub('[^a-z0-9]', '', cell.lower()) for cell in cells]
    return {
        column: names.index(matches[0])
        for column, spellings in _COLUMNS.items()
        if (matches := [spelling for spelling in spellings.split() if spelling in names])
    }


def _named_row(line: str, delimiter: str, columns: dict[str, int], width: int, origin: str) -> Row:
    cells = _cells(line, delimiter)
    if any(cells[width:]):
        raise InputError(
            f'{origin}: the row has more cells than the header. Put a name that holds '
            f'{delimiter!r} in double quotes.'
        )
    return {column: cells[at] for column, at in columns.items() if at < len(cells)}


def _plain_row(line: str, root: Path, origin: str) -> Row:
    """``path [label]``, or for raw frames ``folder [[offset] frames] [label]``."""
    name, rest = _split_path(line, root)
    rest = rest.lstrip(' ')
    delimiter = rest[0] if rest[:1] in ('\t', ',', ';') else ' '
    cells = [cell for cell in _cells(rest, delimiter) if cell] if rest else []
    row = {'path': name}
    if not _MEDIA_PATH.fullmatch(name) and not (root / name).is_file():
        if not cells and not (root / name).exists():
            raise InputError(f'{origin}: {line!r} names no photo, video or folder of frames.')
        has_offset = len(cells) > 2 and cells[0].isdecimal() and cells[1].isdecimal()
        for column in ('offset', 'frames') if has_offset else ('frames',):
            if cells and cells[0].isdecimal():
                row[column] = cells.pop(0)
    if len(cells) > 1 and all(cell.isdecimal() for cell in cells):
        raise InputError(
            f'{origin}: {line!r} has several labels. Give each item one, or name the columns '
            'in a header such as "path,label".'
        )
    return row | {'label': ' '.join(cells if delimiter == ' ' else cells[:1])}


def _split_path(line: str, root: Path) -> tuple[str, str]:
    if quoted := _QUOTED.match(line):
        return quoted[1].replace('""', '"'), line[quoted.end() :]
    if media := _MEDIA_PATH.match(line):
        return media[0], line[media.end() :]
    # With no suffix to go by, take the longest start of the line that is on disk.
    ends = [gap.start() for gap in re.finditer(r'[\s,;]+|$', line)]
    end = next((end for end in reversed(ends) if os.path.exists(root / line[:end])), ends[0])
    return line[:end], line[end:]


def _item(row: Row, root: Path, origin: str) -> Item:
    name = unescape(row.get('path', '')).removeprefix('./')
    if not name:
        raise InputError(f'{origin}: the row has no path.')
    if '\\' in name and not (root / name).exists():
        name = name.replace('\\', '/')
    offset, frames = (_count(row, column, origin) for column in ('offset', 'frames'))
    label = normalise(unescape(row.get('label', ''))) or None
    shown = name if offset is None else f'{name}@{offset}+{frames or ""}'
    return Item(shown, root / name, origin, label, offset or 0, frames)


def _count(row: Row, column: str, origin: str) -> int | None:
    if not (cell := row.get(column)):
        return None
    if not cell.isdecimal():
        raise InputError(f'{origin}: {column} must be a whole number, not {cell!r}.')
    return int(cell)
