"""Reads mmaction's list files, and tables of paths and labels as spreadsheets save them."""

import os
import unicodedata
from dataclasses import replace
from pathlib import Path

from ..errors import InputError
from ..structures.segment import Segment
from .items import IMAGE_SUFFIXES, TIMES_IN_NAME, normalise, timed_name
from .rows import Row, split_rows
from .tables import read_seconds, unescape


def read_list(path: Path, root: Path | None = None) -> list[Segment]:
    """The items of a list, each once. Relative paths start at ``root``, or else at the list."""
    return [item for item, _ in read_rows(path, root)]


def read_rows(path: Path, root: Path | None = None) -> list[tuple[Segment, Row]]:
    """Like :func:`read_list`, with each item's other columns."""
    root = (root or path.parent).absolute()
    found: dict[tuple, tuple[Segment, Row]] = {}
    for origin, row in split_rows(path, root):
        item = _item(row, root, origin)
        stretch = (item.offset, item.frames) if row.get('offset') else (item.start, item.end)
        first, _ = found.setdefault((os.path.normpath(item.path), stretch), (item, row))
        if first.label != item.label:
            raise InputError(
                f'{item.origin}: {item.name} has the label {item.label!r} here, but '
                f'{first.label!r} at {first.origin}. Keep one of the two rows.'
            )
    return list(found.values())


def _item(row: Row, root: Path, origin: str) -> Segment:
    name = unescape(row.get('path', '')).removeprefix('./')
    if not name:
        raise InputError(f'{origin}: the row has no path.')
    if '\\' in name and not os.path.exists(root / name):
        name = name.replace('\\', '/').removeprefix('./')
    # As results call a stretch of a video, so that their rows can be given back.
    if (times := TIMES_IN_NAME.search(name)) and not os.path.exists(root / name):
        name = name[: times.start()]
        row = row | times.groupdict()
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
