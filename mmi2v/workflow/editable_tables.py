"""Result files that a person may edit, each with a hidden note of the rows that were written."""

import hashlib
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from ..fileio.atomic import read_json, write_json
from ..fileio.keeping import write_keeping
from ..fileio.label_file import GivenLabel, given_label, label_numbers, label_text
from ..fileio.labels import NONE
from ..fileio.lists import read_rows
from ..fileio.matching import match_items
from ..fileio.rows import Row
from ..fileio.tables import read_flag
from ..fileio.text import read_lines
from ..structures.segment import Segment


class WrittenRow(NamedTuple):
    """What a row said of its video. ``label`` is empty for an unreadable one."""

    name: str
    digest: str
    label: str
    selected: bool = True
    says_none: bool = False


class EditableTable:
    """``predictions.csv``, or a stage's ``pseudo_labels.csv``."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.note = path.with_name(f'.{path.name}.json')

    def write(self, text: str, rows: Sequence[WrittenRow]) -> None:
        self.note.unlink(missing_ok=True)  # or a crash would make the new rows look like edits
        write_keeping(self.path, text)
        self.remember(rows, self._content())

    def remember(self, rows: Sequence[WrittenRow], content: str = '') -> None:
        write_json(self.note, dict(content=content, rows=rows))

    def written(self) -> list[WrittenRow]:
        return [WrittenRow(*row) for row in read_json(self.note)['rows']]

    def edits(self, classes: Sequence[str]) -> tuple[list[GivenLabel], list[WrittenRow]]:
        """The labels that a person's changes amount to, and the rows as they now are."""
        if not self.path.is_file() or not self.note.is_file():
            return [], []
        if read_json(self.note)['content'] == self._content() or not read_lines(self.path):
            return [], []
        listed = read_rows(self.path)
        written = self.written()
        known = [Segment(row.name, self.path.parent / row.name) for row in written]
        matched = match_items(known, [segment for segment, _ in listed])
        if not matched:  # it has been emptied or replaced, which is no verdict on every video
            return [], []
        added = set(range(len(listed))) - set(matched.values())
        changes = [given_label(*listed[at]) for at in sorted(added) if listed[at][0].label]
        now = []
        for position, old in enumerate(written):
            new = old._replace(label='', says_none=False)
            if position in matched:
                new = _as_edited(old, *listed[matched[position]], classes)
            if new != old and old.digest:
                changes.append(GivenLabel(old.name, _meaning(old, new), old.digest))
            now.append(new)
        return changes, now

    def accept(self, rows: Sequence[WrittenRow]) -> None:
        """Take the file as it is for what was written, so that no edit counts twice."""
        self.remember(rows, self._content())

    def _content(self) -> str:
        return hashlib.sha256(self.path.read_bytes()).hexdigest()


def _as_edited(old: WrittenRow, listed: Segment, cells: Row, classes: Sequence[str]) -> WrittenRow:
    label = listed.label or ''
    if label != old.label:  # it may be another spelling, or a number
        label = label_text(label_numbers([given_label(listed, cells)], classes)[0], classes)
    selected = (
        read_flag(cells['selected'], listed.origin) if cells.get('selected') else old.selected
    )
    says_none = cells['status'].casefold() == NONE if 'status' in cells else old.says_none
    return old._replace(label=label, selected=selected, says_none=says_none)


def _meaning(old: WrittenRow, new: WrittenRow) -> str:
    if new.says_none and not old.says_none:
        return NONE
    return '' if old.selected and not new.selected else new.label
