"""Splits the lines of a list into named cells, with or without a header."""

import csv
import os
import re
from collections.abc import Iterator
from pathlib import Path

from ..errors import InputError
from .items import MEDIA_SUFFIXES
from .raw_frames import find_raw_frames
from .text import CONTENT, cells_of, delimiter_of, find_columns, read_lines, with_content

Row = dict[str, str]

_COLUMNS = {
    'path': 'path filepath filename file videopath imagepath videofile imagefile framedir video '
    'image clip videoname imagename videoid imageid name id',
    'label': 'label labels class classname labelname category action classid labelid target '
    'answer groundtruth',
    'class_name': 'classname labelname class category action',
    'class_number': 'classid labelid classindex',
    'offset': 'offset',
    'frames': 'frames totalframes numframes',
    'start': 'start starttime startseconds starts',
    'end': 'end endtime endseconds ends stop stoptime',
    'confidence': 'confidence',
    'content': 'content',
    'status': 'status',
    'selected': 'selected',
}
_SUFFIX = rf'\.(?:{"|".join(suffix[1:] for suffix in sorted(MEDIA_SUFFIXES))})'
# A path ends at its last media suffix, so it may hold spaces, commas and semicolons.
_MEDIA_PATH = re.compile(rf'.*{_SUFFIX}(?=[\s,;]|$)', re.IGNORECASE)
MEDIA_NAME = re.compile(rf'{_SUFFIX}\b', re.IGNORECASE)
_QUOTED = re.compile(r'"((?:[^"]|"")*)"')
_LINES_ABOVE_HEADER = 10


def split_rows(path: Path, root: Path) -> Iterator[tuple[str, Row]]:
    """Each row, after its file and line."""
    all_lines = read_lines(path)
    lines = with_content(all_lines)
    try:
        header_number, header = find_header(lines, root)
        if delimiter_of(header) != ' ':
            yield from _named_rows(all_lines[header_number:], header, str(path))
            return
        header_number = header_number or _end_of_unknown_header(lines, root, path)
        for number, line in lines:
            if number > header_number and line != header and not _is_comment(line, root):
                origin = f'{path}:{number}'
                yield origin, _plain_row(line.strip(), root, origin)
    except csv.Error as error:
        raise InputError(f'{path} is not a list, or a quote is never closed: {error}.') from error


def find_header(lines: list[tuple[int, str]], root: Path) -> tuple[int, str]:
    """The line that names most columns, since a title may hold a word such as "video" too."""
    best = (0, '')
    best_score = (0, False)
    for position, (number, line) in enumerate(lines[:_LINES_ABOVE_HEADER]):
        if MEDIA_NAME.search(line) and not line.startswith('#'):
            break
        cells = cells_of(line, delimiter_of(line))
        columns = header_columns(cells)
        # "video,label" is a header even beside a folder called "video".
        has_number = any(map(str.isdecimal, cells))
        is_surely_header = len(set(columns.values())) > 1 and not has_number
        folder = root / split_path(line.strip(), root)[0]
        if not is_surely_header and _has_frames(folder):
            break
        score = (len(set(columns.values())), delimiter_of(line) != ' ')
        # A single known word may be part of a row, as in "my clip 120 3".
        is_plausible = len(columns) > 1 or len(cells) == 1 or (position == 0 and not has_number)
        if 'path' in columns and is_plausible and score > best_score:
            best = (number, line)
            best_score = score
    return best


def _end_of_unknown_header(lines: list[tuple[int, str]], root: Path, path: Path) -> int:
    """The number of the last line above the first file, if those lines name nothing.

    They are a title, or a header in another language. Its two columns need no names.
    """
    top = lines[: _LINES_ABOVE_HEADER + 1]
    first = next((at for at, (_, line) in enumerate(top) if MEDIA_NAME.search(line)), 0)
    above = [(number, line) for number, line in top[:first] if not _is_comment(line, root)]
    for _, line in above:
        name, rest = split_path(line.strip(), root)
        if os.path.isfile(root / name) or _has_frames(root / name) or _has_number(rest):
            return 0
    if not above:
        return 0
    number, header = above[-1]
    delimiter = delimiter_of(header)
    first_cell = cells_of(top[first][1], delimiter)[0]
    is_wide = len(list(filter(None, cells_of(header, delimiter)))) > 2
    if delimiter != ' ' and (is_wide or not MEDIA_NAME.search(first_cell)):
        raise InputError(
            f'{path}:{number}: the header {header.strip()!r} does not say which column is which. '
            'Call them "path" and "label".'
        )
    return number


def _has_frames(folder: Path) -> bool:
    return os.path.isdir(folder) and bool(find_raw_frames(folder).rgb)


def _has_number(text: str) -> bool:
    return any(map(str.isdecimal, re.split(r'[\s,;]', text)))


def _is_comment(line: str, root: Path) -> bool:
    """Names start with ``#`` too, so a comment is a line that names nothing."""
    if not line.startswith('#') or MEDIA_NAME.search(line):
        return False
    return line[1:2] in ('', ' ') and not os.path.exists(root / split_path(line, root)[0])


def header_columns(cells: list[str]) -> dict[str, int]:
    return find_columns(cells, _COLUMNS)


def _named_rows(lines: list[tuple[int, str]], header: str, path: str) -> Iterator[tuple[str, Row]]:
    """The rows below a header. A quoted cell, such as a remark, may span lines."""
    delimiter = delimiter_of(header)
    names = cells_of(header, delimiter)
    columns = header_columns(names)
    start = 0
    texts = [line + '\n' for _, line in lines]
    reader = csv.reader(texts, delimiter=delimiter, skipinitialspace=True)
    for raw_cells in reader:
        origin = f'{path}:{lines[start][0]}'
        text = ''.join(texts[start : reader.line_num])
        spans_lines = reader.line_num > start + 1
        start = reader.line_num
        cells = [cell.strip() for cell in raw_cells]
        if cells == names or not CONTENT.search(text):
            continue
        row = {column: cells[at] for column, at in columns.items() if at < len(cells)}
        if spans_lines and (text.count('"') % 2 or '\n' in ''.join(row.values())):
            raise InputError(f'{origin}: a double quote opens here, and the line never closes it.')
        if any(cells[len(names) :]):
            raise InputError(
                f'{origin}: the row has more cells than the header. Put a name that holds '
                f'{delimiter!r} in double quotes.'
            )
        if len(cells) == 1 < len(names) and re.search(rf'{_SUFFIX}[\s,;]', cells[0], re.I):
            raise InputError(
                f'{origin}: separate the cells with {delimiter!r}, as the header does.'
            )
        yield origin, row


def _plain_row(line: str, root: Path, origin: str) -> Row:
    """``path [label]``, or for raw frames ``folder [[offset] frames] [label]``."""
    name, rest = split_path(line, root)
    rest = rest.lstrip(' ')
    delimiter = rest[0] if rest[:1] in ('\t', ',', ';') else ' '
    cells = cells_of(rest.removeprefix(delimiter), delimiter)
    if delimiter.isspace():
        cells = [part for cell in cells for part in cell.split('\t') if part]
    row = {'path': name}
    if _MEDIA_PATH.fullmatch(name):  # frames are often extracted to a folder of the video's name
        is_folder = len(cells) > 1 and os.path.isdir(root / name)
    else:
        is_folder = not os.path.isfile(root / name)
    if is_folder:
        cells = [cell for cell in cells if cell]
        _require_clear_folder_row(root / name, cells, f'{origin}: {line!r}')
        has_offset = len(cells) > 2 and cells[0].isdecimal() and cells[1].isdecimal()
        for column in ('offset', 'frames') if has_offset else ('frames',):
            if cells and cells[0].isdecimal():
                row[column] = cells.pop(0)
    if sum(map(bool, cells)) > 1 and all(cell.isdecimal() for cell in cells if cell):
        raise InputError(
            f'{origin}: {line!r} has several labels. Give each item one, or name the columns '
            'in a header such as "path,label".'
        )
    return row | {'label': ' '.join(cells if delimiter == ' ' else cells[:1])}


def _require_clear_folder_row(folder: Path, cells: list[str], where: str) -> None:
    if not cells and not os.path.exists(folder):
        raise InputError(f'{where} names no photo, video or folder of frames.')
    is_lone_number = len(cells) == 1 and cells[0].isdecimal() and os.path.isdir(folder)
    # Lists made for flow count a frame or two fewer than the folder has.
    if is_lone_number and int(cells[0]) < (frames := len(find_raw_frames(folder).rgb)) - 2:
        raise InputError(
            f'{where} may give a label or a length, as the folder has {frames} frames. Write '
            '"folder frames label", or add the header "path,label" or "path,frames".'
        )


def split_path(line: str, root: Path) -> tuple[str, str]:
    if quoted := _QUOTED.match(line):
        return quoted[1].replace('""', '"'), line[quoted.end() :]
    if media := _MEDIA_PATH.match(line):
        return media[0], line[media.end() :]
    # With no suffix to go by, take the longest start of the line that is on disk.
    ends = [gap.start() for gap in re.finditer(r'[\s,;]+|$', line)]
    end = next((end for end in reversed(ends) if os.path.exists(root / line[:end])), None)
    if end is None:  # a missing folder, whose name may hold spaces all the same
        gap = re.search(r' *[\t,;]', line) or re.search(r' +\d+( |$)', line)
        end = gap.start() if gap else ends[0]
    return line[:end], line[end:]
