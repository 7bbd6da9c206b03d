"""The text files in which UCF101, HMDB51 and Stanford40 name their members."""

import re
from pathlib import Path

from ..errors import InputError

HMDB_TAGS = {'1': 'train', '2': 'test', '0': 'unused'}


def read_split_file(path: Path) -> bytes:
    if not path.is_file():
        raise InputError(f'{path} is missing. Restore it from its archive.')
    return path.read_bytes()


def _read_rows(path: Path, pattern: str, form: str) -> list[tuple[str, ...]]:
    """The groups of ``pattern`` in each line that isn't blank. Any other line is an error."""
    # A byte that isn't UTF-8 ends up in an error, as a bad line or as a missing file.
    lines = read_split_file(path).decode('utf-8-sig', 'replace').splitlines()
    rows = []
    for number, line in enumerate(map(str.strip, lines), 1):
        if match := re.fullmatch(pattern, line):
            rows.append(match.groups())
        elif line:
            raise InputError(
                f'{path}, line {number}: expected "{form}", found {line[:100]!r}. '
                'Restore the file from its archive.'
            )
    if not rows:
        raise InputError(f'{path} is empty. Restore it from its archive.')
    return rows


def read_ucf_classes(path: Path) -> list[str]:
    """The classes in the order of their numbers, which isn't alphabetical."""
    rows = _read_rows(path, r'(\d+)\s+(\w+)', 'NUMBER Class')
    return [name for _, name in sorted(rows, key=lambda row: int(row[0]))]


def read_ucf_list(path: Path) -> list[tuple[str, str]]:
    """Class and file name. The folder gives the class, since test lists have no labels."""
    rows = _read_rows(path, r'(\w+)/([^/]+\.avi)(?:\s+\d+)?', 'Class/name.avi [NUMBER]')
    return [(folder, name) for folder, name in rows]


def read_hmdb_list(path: Path) -> list[tuple[str, str]]:
    """File name and split. A line that starts with # is a name, not a comment."""
    rows = _read_rows(path, r'([^/]+\.avi)\s+([012])', 'name.avi 0|1|2')
    return [(name, HMDB_TAGS[tag]) for name, tag in rows]


def read_stanford_list(path: Path) -> list[str]:
    return [name for (name,) in _read_rows(path, r'(\w+_\d+\.jpg)', 'action_NNN.jpg')]
