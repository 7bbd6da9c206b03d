"""The labelled side of a run: class folders, a list, or only the names of the classes."""

import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from ..errors import InputError
from ..structures.segment import Segment
from .classes import Classes, check_classes, read_classes
from .folders import class_folders, list_class_folders
from .items import MEDIA_SUFFIXES, normalise
from .labels import class_numbers, infer_classes, numbered_classes
from .lists import read_rows
from .rows import MEDIA_NAME, find_header, header_columns, split_path
from .text import bare_word, cells_of, delimiter_of, read_lines, with_content

_FRAMES_AND_LABEL = re.compile(r'[\s,;]\d+[\s,;]+\d+\s*$')


@dataclass(frozen=True)
class Source:
    """``labels`` are the class numbers of ``items``. A class may have no item."""

    classes: Classes
    items: list[Segment]
    labels: list[int]


def read_source(
    path: Path,
    root: Path | None = None,
    classes: Classes | None = None,
    leave_out: Sequence[Path] = (),
) -> Source:
    """The source at ``path``, without the folders ``leave_out`` that may lie inside it."""
    items: list[Segment] = []
    if path.is_dir():
        items = list_class_folders(path, leave_out)
        classes = classes or Classes(list(map(normalise, class_folders(path, leave_out))))
    elif path.suffix.lower() in MEDIA_SUFFIXES:
        raise InputError(f'The source {path} is one file. Give class folders or a list.')
    elif is_names_file(path, root):
        classes = classes or read_classes(path)
    else:
        rows = read_rows(path, root)
        items = [item for item, _ in rows]
        if not items:
            raise InputError(f'The source {path} holds no photos or videos.')
        classes = classes or numbered_classes(rows) or Classes(infer_classes(items))
    if path.is_dir() and not items and not classes.names:
        raise InputError(f'The source {path} holds no photos or videos.')
    labels = class_numbers(items, classes.names, classes.name_of_number, may_be_none=False)
    check_classes(classes.names, path)
    # A class that has neither an example nor a word for a name could never be recognised.
    nameless = {number for number, name in enumerate(classes.names) if name.isdecimal()}
    require_labels(nameless, labels, classes.names, f'{path} has nothing')
    return Source(classes, items, labels)


def given_classes(given: Sequence[str] | Mapping[str, str]) -> Classes:
    """The classes that a config lists, or maps to their descriptions."""
    names = [normalise(str(name)) for name in given]
    check_classes(names, 'data.classes')
    texts = list(given.values()) if isinstance(given, Mapping) else [''] * len(names)
    return Classes(names, {name: text for name, text in zip(names, texts, strict=True) if text})


def require_labels(
    needed: set[int], labels: Sequence[int], classes: Sequence[str], complaint: str
) -> None:
    if empty := sorted(needed - set(labels)):
        names = ', '.join(repr(classes[number]) for number in empty[:10])
        raise InputError(f'{complaint} for the class {names}. Add examples, or remove the class.')


def is_names_file(path: Path, root: Path | None = None) -> bool:
    """Whether a text file names classes, and not photos, videos or folders of frames."""
    root = root or path.parent
    lines = with_content(read_lines(path))
    header = find_header(lines, root)[1]
    cells = cells_of(header, delimiter_of(header)) if header else []
    if cells and bare_word(cells[header_columns(cells)['path']]) not in ('name', 'id'):
        return False
    return not any(_is_row(line.strip(), root) for _, line in lines)


def _is_row(line: str, root: Path) -> bool:
    if MEDIA_NAME.search(line) or _FRAMES_AND_LABEL.search(line):
        return True
    name, rest = split_path(line, root)
    has_label = bool(name and rest.strip(' \t,;'))
    is_path = '/' in name and ' ' not in name and not name.endswith(':')
    # Class folders may lie beside a file of names such as "jump" and "jump high".
    is_on_disk = os.path.exists(root / name) and not re.match(r' +\D', rest)
    return has_label and (is_on_disk or is_path)
