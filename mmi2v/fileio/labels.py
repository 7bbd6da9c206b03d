"""Turns the labels in folders and lists into class numbers, and refuses doubtful ones."""

import re
import unicodedata
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path

from ..errors import InputError, suggest
from ..structures.segment import Segment
from ..structures.tables import NONE_LABEL
from .classes import MAX_CLASSES, Classes
from .items import normalise
from .lists import read_rows
from .matching import match_items
from .rows import Row

NONE = 'none'
_WHOLE_NUMBER = re.compile(r'-?\d{1,15}([.,]0+)?')


def numbered_classes(rows: Sequence[tuple[Segment, Row]]) -> Classes | None:
    """The classes of a list that gives each label twice, as a number and as a name."""
    name_of_number: dict[int, str] = {}
    number_of_name: dict[str, int] = {}
    for item, row in rows:
        cells = [normalise(row.get(key, '')) for key in ('label', 'class_name', 'class_number')]
        numbers = [_whole(cell) for cell in cells if _WHOLE_NUMBER.fullmatch(cell)]
        names = [cell for cell in cells if cell and not _WHOLE_NUMBER.fullmatch(cell)]
        if not numbers or not names:
            continue
        known_name = name_of_number.setdefault(numbers[0], names[0])
        known_number = number_of_name.setdefault(names[0].casefold(), numbers[0])
        if (known_name.casefold(), known_number) != (names[0].casefold(), numbers[0]):
            raise InputError(
                f'{item.origin}: class {numbers[0]} is {names[0]!r} here, but an earlier row has '
                f'class {known_number} as {known_name!r}. Give each class one number and one '
                'name, or remove one of the two columns.'
            )
    ordered = dict(sorted(name_of_number.items()))
    return Classes(list(ordered.values()), name_of_number=ordered) if ordered else None


def infer_classes(items: Sequence[Segment]) -> list[str]:
    """A list's labels in sorted order, or ``0`` up to the largest where all are numbers."""
    spellings: dict[str, str] = {}
    for label, _ in Counter(item.label for item in items if item.label).most_common():
        spellings.setdefault(label.casefold(), label)
    labels = sorted(spellings.values())
    if not labels or not all(map(_WHOLE_NUMBER.fullmatch, labels)):
        _refuse_lookalikes(list(spellings.values()), items)
        return labels
    lowest = min(map(_whole, labels))
    highest = max(map(_whole, labels))
    if highest >= MAX_CLASSES:
        item = next(item for item in items if item.label and _whole(item.label) == highest)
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


def class_numbers(
    items: Sequence[Segment],
    classes: Sequence[str],
    name_of_number: Mapping[int, str] | None = None,
    may_be_none: bool = True,
) -> list[int]:
    """Each item's class, from a label that is a class's name or number, or ``none``.

    Numbers count from 0, unless ``name_of_number`` gives a file's own.
    """
    by_name = {NONE: NONE_LABEL} if may_be_none else {}
    by_name |= {name.casefold(): number for number, name in enumerate(classes)}
    # Names such as '1' or '10' must not be taken for positions in one row and names in the next.
    takes_numbers = all(
        name == str(number) or not _WHOLE_NUMBER.fullmatch(name)
        for number, name in enumerate(classes)
    )
    name_of_number = name_of_number or dict(enumerate(classes))
    numbers = []
    for item in items:
        if (label := item.label) is None:
            form = '"folder frames label"' if item.frames else '"path,label"'
            raise InputError(
                f'{item.origin}: {item.name} has no label. Rows need {form}, and a header must '
                'call that column "label".'
            )
        if label.casefold() not in by_name and takes_numbers and _WHOLE_NUMBER.fullmatch(label):
            if _whole(label) not in name_of_number:
                raise InputError(
                    f'{item.origin}: the label {_whole(label)} is out of range. Class numbers '
                    f'start at {min(name_of_number)} and end at {max(name_of_number)}.'
                )
            label = name_of_number[_whole(label)]
        if label.casefold() not in by_name:
            raise InputError(f'{item.origin}: {label!r} is not a class. {suggest(label, classes)}')
        numbers.append(by_name[label.casefold()])
    return numbers


def _whole(label: str) -> int:
    return int(re.split('[.,]', label)[0])


def look_up(
    path: Path,
    items: Sequence[Segment],
    classes: Sequence[str],
    root: Path | None = None,
    name_of_number: Mapping[int, str] | None = None,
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
    numbers = class_numbers([row for row, _ in matched.values()], classes, name_of_number)
    found = {at: (n, matched[at][1]) for at, n in zip(matched, numbers, strict=True)}
    return [found.get(position) for position in range(len(items))]
