"""Reads mmaction's list files, and tables of paths and labels as spreadsheets save them."""

import csv
import os
import re
import unicodedata
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from ..errors import InputError
from ..structures.segment import Segment
from .items import IMAGE_SUFFIXES, MEDIA_SUFFIXES, normalise, timed_name
from .raw_frames import find_raw_frames
from .tables import read_seconds, unescape

Row = dict[str, str]

_COLUMNS = {
    'path': 'path filepath filename file videopath imagepath videofile imagefile framedir video '
    'image clip videoname imagename videoid imageid name id',
    'label': 'label labels class classname labelname category action classid labelid target '
    'answer groundtruth',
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
_MEDIA_NAME = re.compile(rf'{_SUFFIX}\b', re.IGNORECASE)
_CONTENT = re.compile(r'[^\s,;"]')
_QUOTED = re.compile(r'"((?:[^"]|"")*)"')
_LINES_ABOVE_HEADER = 10


def read_lines(path: Path) -> list[tuple[int, str]]:
    """The lines that hold anything, with their numbers."""
    return [(number, line) for number, line in _all_lines(path) if _CONTENT.search(line)]


def read_list(path: Path, root: Path | None = None) -> list[Segment]:
    """The items of a list, each once. Relative paths start at ``root``, or else at the list."""
    return [item for item, _ in read_rows(path, root)]


def read_rows(path: Path, root: Path | None = None) -> list[tuple[Segment, Row]]:
    """Like :func:`read_list`, with each item's other columns."""
    root = (root or path.parent).absolute()
    found: dict[tuple, tuple[Segment, Row]] = {}
    for origin, row in _rows(path, root):
        item = _item(row, root, origin)
        stretch = (item.offset, item.frames) if row.get('offset') else (item.start, item.end)
        first, _ = found.setdefault((os.path.normpath(item.path), stretch), (item, row))
        if first.label != item.label:
            raise InputError(
                f'{item.origin}: {item.name} has the label {item.label!r} here, but '
                f'{first.label!r} at {first.origin}. Keep one of the two rows.'
            )
    return list(found.values())


def _all_lines(path: Path) -> list[tuple[int, str]]:
    try:
        text = path.read_text(encoding='utf-8-sig')
    except UnicodeDecodeError as error:
        raise InputError(f'{path} is not UTF-8 text. Save it as "CSV UTF-8".') from error
    if '\0' in text:
        raise InputError(f'{path} holds NUL bytes, so it is not a list. Save it as "CSV UTF-8".')
    return list(enumerate(text.split('\n'), 1))


def _rows(path: Path, root: Path) -> Iterator[tuple[str, Row]]:
    """Each row, after its file and line."""
    all_lines = _all_lines(path)
    lines = [entry for entry in all_lines if _CONTENT.search(entry[1])]
    try:
        header_number, header = _find_header(lines, root)
        if _delimiter(header) != ' ':
            yield from _named_rows(all_lines[header_number:], header, str(path))
            return
        for number, line in lines:
            if number > header_number and line != header and not _is_comment(line, root):
                origin = f'{path}:{number}'
                yield origin, _plain_row(line.strip(), root, origin)
    except csv.Error as error:
        raise InputError(f'{path} is not a list, or a quote is never closed: {error}.') from error


def _find_header(lines: list[tuple[int, str]], root: Path) -> tuple[int, str]:
    """The line that names most columns, since a title may hold a word such as "video" too."""
    best, best_score = (0, ''), (0, False)
    for position, (number, line) in enumerate(lines[:_LINES_ABOVE_HEADER]):
        if _MEDIA_NAME.search(line) and not line.startswith('#'):
            break
        cells = _cells(line, _delimiter(line))
        columns = _header(cells)
        # "video,label" is a header even beside a folder called "video".
        has_number = any(map(str.isdecimal, cells))
        is_surely_header = len(columns) > 1 and not has_number
        folder = root / _split_path(line.strip(), root)[0]
        if not is_surely_header and os.path.isdir(folder) and find_raw_frames(folder).rgb:
            break
        score = (len(columns), _delimiter(line) != ' ')
        # A single known word may be part of a row, as in "my clip 120 3".
        is_plausible = len(columns) > 1 or len(cells) == 1 or (position == 0 and not has_number)
        if 'path' in columns and is_plausible and score > best_score:
            best, best_score = (number, line), score
    return best


def _is_comment(line: str, root: Path) -> bool:
    """Names start with ``#`` too, so a comment is a line that names nothing."""
    if not line.startswith('#') or _MEDIA_NAME.search(line):
        return False
    return line[1:2] in ('', ' ') and not os.path.exists(root / _split_path(line, root)[0])


def _delimiter(header: str) -> str:
    return max('\t;,', key=header.count) if re.search('[\t;,]', header.strip()) else ' '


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


def _named_rows(lines: list[tuple[int, str]], header: str, path: str) -> Iterator[tuple[str, Row]]:
    """The rows below a header. A quoted cell, such as a remark, may span lines."""
    delimiter = _delimiter(header)
    names = _cells(header, delimiter)
    columns, start = _header(names), 0
    texts = [line + '\n' for _, line in lines]
    reader = csv.reader(texts, delimiter=delimiter, skipinitialspace=True)
    for raw_cells in reader:
        origin, text = f'{path}:{lines[start][0]}', ''.join(texts[start : reader.line_num])
        spans_lines, start = reader.line_num > start + 1, reader.line_num
        cells = [cell.strip() for cell in raw_cells]
        if cells == names or not _CONTENT.search(text):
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
    name, rest = _split_path(line, root)
    rest = rest.lstrip(' ')
    delimiter = rest[0] if rest[:1] in ('\t', ',', ';') else ' '
    cells = _cells(rest.removeprefix(delimiter), delimiter)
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


def _split_path(line: str, root: Path) -> tuple[str, str]:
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


def _item(row: Row, root: Path, origin: str) -> Segment:
    name = unescape(row.get('path', '')).removeprefix('./')
    if not name:
        raise InputError(f'{origin}: the row has no path.')
    if '\\' in name and not os.path.exists(root / name):
        name = name.replace('\\', '/').removeprefix('./')
    label = normalise(unescape(row.get('label', ''))) or None
    whole = Segment(name, _on_disk(root, name), origin, label)
    offset = _count(row, 'offset', origin)
    frames = _count(row, 'frames', origin)
    if offset is not None:
        return replace(whole, name=f'{name}@{offset}+{frames or ""}', offset=offset, frames=frames)
    if row.get('start') or row.get('end'):
        return _timed(whole, row)
    # Beside a video, a number of frames alone describes it, and is often a few out.
    return whole if os.path.isfile(whole.path) else replace(whole, frames=frames)


def _timed(whole: Segment, row: Row) -> Segment:
    origin = whole.origin
    if whole.path.suffix.lower() in IMAGE_SUFFIXES or os.path.isdir(whole.path):
        raise InputError(
            f'{origin}: {whole.name} is not a video, so it has no start or end in seconds. Leave '
            'them empty, or give raw frames an offset and a number of frames.'
        )
    start = read_seconds(row.get('start') or '0', origin)
    end = read_seconds(row['end'], origin) if row.get('end') else None
    if end is not None and end <= start:
        raise InputError(f'{origin}: the end, {row["end"]}, must be after the start.')
    return replace(whole, name=timed_name(whole.name, start, end), start=start, end=end)


def _on_disk(root: Path, name: str) -> Path:
    """A name copied from macOS has its accents apart, and a typed one has them composed."""
    if name.isascii():
        return root / name
    paths = [root / name, *(root / unicodedata.normalize(form, name) for form in ('NFC', 'NFD'))]
    return next(filter(os.path.exists, paths), paths[0])


def _count(row: Row, column: str, origin: str) -> int | None:
    if not (cell := row.get(column)):
        return None
    if not (cell := cell.removesuffix('.0')).isdecimal():
        raise InputError(f'{origin}: {column} must be a whole number, not {cell!r}.')
    return int(cell)
