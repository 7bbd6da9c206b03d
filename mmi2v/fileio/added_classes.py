"""A work folder's ``added_classes.txt``: the classes that a person has added."""

from collections.abc import Sequence
from pathlib import Path

from .items import normalise
from .keeping import write_keeping
from .label_file import LabelFile
from .tables import unescape
from .text import read_lines

ADDED_CLASSES = 'added_classes.txt'


def added_classes(folder: Path, confirmed: Sequence[str], known: Sequence[str] = ()) -> list[str]:
    """Those in the file and those ``confirmed`` now, but for the ``known`` ones."""
    path = folder / ADDED_CLASSES
    lines = [unescape(line) for _, line in read_lines(path)] if path.exists() else []
    names = {normalise(name).casefold(): normalise(name) for name in (*lines, *confirmed)}
    return [name for key, name in names.items() if key and key not in map(str.casefold, known)]


def keep_added_classes(folder: Path, names: Sequence[str]) -> None:
    """Add to the file, and keep whatever another process has added meanwhile."""
    if names:
        with LabelFile(folder).locked():
            lines = (f'{name}\n' for name in added_classes(folder, names))
            write_keeping(folder / ADDED_CLASSES, ''.join(lines))
