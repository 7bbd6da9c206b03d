"""Turns the labels in folders and lists into class numbers, and refuses doubtful ones."""

import os
import re
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path, PurePosixPath

from ..errors import InputError, suggest
from .items import Item, normalise
from .lists import Row, read_lines, read_rows

MAX_CLASSES = 10_000
_WHOLE_NUMBER = re.compile(r'-?\d+(\.0+)?')


def read_classes(path: Path) -> list[str]:
    """One name a line."""
    return [normalise(line) for _, line in read_lines(path)]


def infer_classes(items: Sequence[Item]) -> list[str]:
    """A list's labels in sorted order, or ``0`` up to the largest where all are numbers."""
    labels = sorted({item.label for item in items if item.label is not None})
    if not labels or not all(map(_WHOLE_NUMBER.fullmatch, labels)):
        return labels
    lowest, highest = (pick(int(float(label)) for label in labels) for pick in (min, max))
    if lowest == 1:
        raise InputError(
            f'{items[0].origin}: the labels run from 1 to {highest}, but class numbers start at '
            '0. Subtract 1 from each, or use class names.'
        )
    return [str(number) for number in range(min(highest, MAX_CLASSES) + 1)]


def check_classes(classes: Sequence[str], origin: object) -> None:
    if not 2 <= len(classes) <= MAX_CLASSES:
        count = f'over {MAX_CLASSES:,}' if len(classes) > MAX_CLASSES else len(classes)
        raise InputError(f'{origin} has {count} classes, but needs from 2 to {MAX_CLASSES:,}.')
    seen: dict[str, str] = {}
    for name in classes:
        if (key := name.casefold()) in seen:
            raise InputError(f'{origin} has both {seen[key]!r} and {name!r}. Use one spelling.')
        seen[key] = name


def class_numbers(items: Sequence[Item], classes: Sequence[str]) -> list[int]:
    """Each item's label, given as a class's name or its number from 0."""
    by_name = {name.casefold(): number for number, name in enumerate(classes)}
    # Names such as '1' or '10' must not be taken for positions in one row and names in the next.
    by_position = all(
        name == str(number) or not _WHOLE_NUMBER.fullmatch(name)
        for number, name in enumerate(classes)
    )
    numbers = []
    for item in items:
        if item.label is None:
            form = '"folder frames label"' if item.frames else '"path,label"'
            raise InputError(f'{item.origin}: {item.name} has no label. Rows need {form}.')
        number = by_name.get(item.label.casefold())
        if number is None and by_position and _WHOLE_NUMBER.fullmatch(item.label):
            number = int(float(item.label))
            if not 0 <= number < len(classes):
                raise InputError(
                    f'{item.origin}: the label {number} is out of range. Class numbers start at '
                    f'0 and end at {len(classes) - 1}.'
                )
        if number is None:
            raise InputError(
                f'{item.origin}: {item.label!r} is not a class. {suggest(item.label, classes)}'
            )
        numbers.append(number)
    return numbers


def look_up(
    path: Path, items: Sequence[Item], classes: Sequence[str], root: Path | None = None
) -> list[tuple[int, Row] | None]:
    """The class and row that the list at ``path`` gives each of ``items``, if it gives one.

    A row finds its item by where it lies on disk, by its name or, failing both, by a file name
    that only one row and one item have. Rows about other videos are passed over.
    """
    rows = [entry for entry in read_rows(path, root) if entry[0].label is not None]
    matched: dict[int, tuple[Item, Row]] = {}
    for key_of in (_place, _name, _file_name):
        taken = {id(entry) for entry in matched.values()}
        offers, wants = defaultdict(list), defaultdict(list)
        for entry in rows:
            if id(entry) not in taken:
                offers[key_of(entry[0])].append(entry)
        for position, item in enumerate(items):
            if position not in matched:
                wants[key_of(item)].append(position)
        for key, positions in wants.items():
            if len(positions) == 1 == len(offers[key]):
                matched[positions[0]] = offers[key][0]
    if not matched:
        raise InputError(
            f'{path} labels none of the videos, such as {items[0].name}. It needs "path,label" '
            'rows, and a header must use those two words.'
        )
    numbers = class_numbers([row for row, _ in matched.values()], classes)
    found = {at: (n, matched[at][1]) for at, n in zip(matched, numbers, strict=True)}
    return [found.get(position) for position in range(len(items))]


def _place(item: Item) -> tuple:
    return normalise(os.path.normpath(item.path)), item.offset, item.frames


def _name(item: Item) -> str:
    return normalise(item.name)


def _file_name(item: Item) -> str:
    return normalise(PurePosixPath(item.name).name)
