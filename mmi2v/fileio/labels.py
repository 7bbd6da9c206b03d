"""Turns the labels in folders and lists into class numbers, and refuses doubtful ones."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from ..errors import InputError, suggest
from ..structures.segment import Segment
from .items import normalise
from .lists import Row, read_lines, read_rows
from .matching import match_items

MAX_CLASSES = 10_000
_WHOLE_NUMBER = re.compile(r'-?\d{1,15}(\.0+)?')


def read_classes(path: Path) -> list[str]:
    """One name a line, which a spreadsheet may have quoted, or padded with empty cells."""
    names = (line.strip(' \t,;') for _, line in read_lines(path))
    unquoted = (
        name[1:-1].replace('""', '"') if name[0] == '"' == name[-1] else name for name in names
    )
    classes = list(map(normalise, unquoted))
    check_classes(classes, path)
    return classes


def infer_classes(items: Sequence[Segment]) -> list[str]:
    """A list's labels in sorted order, or ``0`` up to the largest where all are numbers."""
    spellings: dict[str, str] = {}
    for label, _ in Counter(item.label for item in items if item.label).most_common():
        spellings.setdefault(label.casefold(), label)
    labels = sorted(spellings.values())
    if not labels or not all(map(_WHOLE_NUMBER.fullmatch, labels)):
        _refuse_lookalikes(list(spellings.values()), items)
        return labels
    lowest, highest = (pick(int(float(label)) for label in labels) for pick in (min, max))
    if highest >= MAX_CLASSES:
        item = next(item for item in items if item.label and float(item.label) == highest)
        raise InputError(
            f'{item.origin}: the label {highest} is over the limit of {MAX_CLASSES:,} classes.'
        )
    if lowest == 1:
        raise InputError(
            f'{items[0].origin}: the labels run from 1 to {highest}, but class numbers start at '
            '0. Subtract 1 from each, or use class names.'
        )
    return [str(number) for number in range(max(highest, 0) + 1)]


def _refuse_lookalikes(commonest_first: list[str], items: Sequence[Segment]) -> None:
    """A slip such as "run." beside "run" would otherwise become a class of its own."""
    seen: dict[str, str] = {}
    for label in commonest_first:
        key = re.sub(r'[\s_-]+', ' ', unicodedata.normalize('NFKC', label).casefold().rstrip('.'))
        if (usual := seen.setdefault(key, label)) != label:
            origin = next(item.origin for item in items if item.label == label)
            raise InputError(
                f'{origin}: {label!r} looks like {usual!r}. Use one spelling, or name both in '
                'data.classes.'
            )


def check_classes(classes: Sequence[str], origin: object) -> None:
    if not 2 <= len(classes) <= MAX_CLASSES:
        count = f'over {MAX_CLASSES:,}' if len(classes) > MAX_CLASSES else len(classes)
        raise InputError(f'{origin} has {count} classes, but needs from 2 to {MAX_CLASSES:,}.')
    seen: dict[str, str] = {}
    for name in classes:
        if (key := name.casefold()) in seen:
            raise InputError(f'{origin} has both {seen[key]!r} and {name!r}. Use one spelling.')
        seen[key] = name


def class_numbers(items: Sequence[Segment], classes: Sequence[str]) -> list[int]:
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
            raise InputError(
                f'{item.origin}: {item.name} has no label. Rows need {form}, and a header must '
                'call that column "label".'
            )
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
    path: Path, items: Sequence[Segment], classes: Sequence[str], root: Path | None = None
) -> list[tuple[int, Row] | None]:
    """The class and row that the list at ``path`` gives each of ``items``, if it gives one.

    Rows about other videos are passed over.
    """
    rows = [entry for entry in read_rows(path, root) if entry[0].label is not None]
    matched = {at: rows[row] for at, row in match_items(items, [row for row, _ in rows]).items()}
    if not matched:
        raise InputError(
            f'{path} labels none of the videos, such as {items[0].name}. It needs "path,label" '
            'rows, and a header must use those two words.'
        )
    numbers = class_numbers([row for row, _ in matched.values()], classes)
    found = {at: (n, matched[at][1]) for at, n in zip(matched, numbers, strict=True)}
    return [found.get(position) for position in range(len(items))]
