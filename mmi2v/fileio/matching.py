"""Finds the row of a list that speaks of each item, however the row spells its path."""

import os
from collections.abc import Callable, Hashable, Iterable, Sequence

from ..structures.segment import Segment
from .items import MEDIA_SUFFIXES, normalise


def match_items(items: Sequence[Segment], rows: Sequence[Segment]) -> dict[int, int]:
    """The position of each item's row, by the item's position.

    A row finds its item by where it lies on disk, by its name or, failing both, by an end of the
    path that only one row and one item have.
    """
    matched: dict[int, int] = {}
    open_items = set(range(len(items)))
    open_rows = set(range(len(rows)))
    for key_of in (_place, _name, _folder_and_file, _file_name, _stem):
        if not open_items or not open_rows:
            break
        offers = _unique(rows, open_rows, key_of)
        # Once folders have matched, a/1.mp4 is no other spelling of b/1.mp4.
        folders_differ = key_of in (_file_name, _stem) and bool(matched)
        for key, at in _unique(items, open_items, key_of).items():
            row = offers.get(key)
            if at is None or row is None:
                continue
            if not (folders_differ and _in_other_folders(items[at], rows[row])):
                matched[at] = row
        open_items -= matched.keys()
        open_rows -= set(matched.values())
    return dict(sorted(matched.items()))


def _unique(
    items: Sequence[Segment], positions: Iterable[int], key_of: Callable[[Segment], Hashable]
) -> dict[Hashable, int | None]:
    """Positions by key, with ``None`` where several share one."""
    found: dict[Hashable, int | None] = {}
    for position in positions:
        key = key_of(items[position])
        found[key] = None if key in found else position
    return found


def _in_other_folders(*items: Segment) -> bool:
    return len({_name(item).split('/')[-2] for item in items if '/' in _name(item)}) > 1


def _place(item: Segment) -> tuple:
    stretch = (item.start, item.end) if item.is_timed else (item.offset, item.frames)
    return normalise(os.path.normpath(item.path)), item.is_timed, stretch


def _name(item: Segment) -> str:
    return normalise(item.name).replace('\\', '/').rstrip('/')


def _folder_and_file(item: Segment) -> tuple[str, ...]:
    return tuple(_name(item).split('/')[-2:])


def _file_name(item: Segment) -> str:
    return _name(item).rpartition('/')[2]


def _stem(item: Segment) -> str:
    stem, suffix = os.path.splitext(name := _file_name(item))
    return stem if suffix.lower() in MEDIA_SUFFIXES else name
