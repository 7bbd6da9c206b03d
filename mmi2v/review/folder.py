"""A work folder under review, which other tabs and other processes may change at any time."""

import threading
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from ..errors import InputError
from ..fileio.added_classes import ADDED_CLASSES, added_classes, keep_added_classes
from ..fileio.atomic import read_json, write_json
from ..fileio.items import normalise
from ..fileio.label_file import LabelFile, tie_to_content
from ..fileio.labels import NONE
from ..fileio.store import digest_of
from ..fileio.tables import unescape
from ..visualization.catalogue import CATALOGUE, read_catalogue
from ..visualization.overview import outcome_of
from ..visualization.text import printable
from .edits import Rows, by_video
from .verdicts import Verdicts

_SETTLED = '.settled.json'
_LONGEST_NAME = 200


class Stamps(NamedTuple):
    """Texts that change whenever the run's results do, and whenever a person's input does."""

    results: str
    labels: str


class _Edit(NamedTuple):
    before: Rows
    after: Rows


class ReviewedFolder:
    """The files are the only state, but for the edits that can be undone."""

    def __init__(self, path: Path) -> None:
        self.path = path.expanduser().absolute()
        self.label_file = LabelFile(self.path)
        _require_reviewable(self.path, self.label_file.path)
        self._lock = threading.RLock()
        self._edits: list[_Edit] = []
        self._has_typed_rows = False
        self._read_at = Stamps(self.stamps().results, '')
        catalogue = read_catalogue(self.path)
        self._verdicts = Verdicts(catalogue, catalogue.classes, [])

    def stamps(self) -> Stamps:
        inputs = self.label_file.path, self.path / ADDED_CLASSES, self.path / _SETTLED
        return Stamps(_stamp(self.path / CATALOGUE), _stamp(*inputs))

    def verdicts(self) -> Verdicts:
        """As the files are now."""
        with self._lock:
            stamps = self.stamps()
            if stamps.results != self._read_at.results:
                entries = self._verdicts.catalogue.entries
                earlier = {entry.key: outcome_of(entry.row) for entry in entries}
                self._verdicts = Verdicts(read_catalogue(self.path), [], [], earlier)
                self._read_at = Stamps(stamps.results, '')
            if stamps != self._read_at:
                catalogue = self._verdicts.catalogue
                segments = [entry.segment for entry in catalogue.entries]
                rows = self.label_file.read()
                self._has_typed_rows = not all(row.digest for row in rows)
                if self._has_typed_rows:
                    rows = tie_to_content(rows, segments, self.path)
                classes = catalogue.classes + added_classes(self.path, (), catalogue.classes)
                self._verdicts = replace(
                    self._verdicts, classes=classes, given_rows=rows, settled=self._settled()
                )
                self._read_at = stamps
            return self._verdicts

    def edit(self, change: Callable[[Verdicts, Rows], Rows]) -> int:
        """Replace the rows of the videos that ``change`` returns. They are on disk afterwards.

        Returns:
            The edit's number, for :meth:`undo`.
        """
        with self._lock:
            verdicts = self.verdicts()
            held = by_video(verdicts.given_rows)
            after = change(verdicts, held)
            before = {digest: held.get(digest, []) for digest in after}
            self._replace(before, after)
            self._edits.append(_Edit(before, after))
            return len(self._edits) - 1

    def undo(self, number: int) -> int:
        """Returns how many videos stay as they are, having been labelled again since."""
        with self._lock:
            if number not in range(len(self._edits)):
                raise InputError('There is nothing to undo.')
            before, after = self._edits[number]
            held = by_video(self.verdicts().given_rows)
            same = [key for key, rows in after.items() if set(held.get(key, ())) == set(rows)]
            self._replace({key: after[key] for key in same}, {key: before[key] for key in same})
            return len(after) - len(same)

    def settle(self, labels: Mapping[str, str]) -> None:
        """Note labels that are in doubt no more, by their videos' digests."""
        if labels:
            with self._lock:
                write_json(self.path / _SETTLED, dict(labels={**self._settled(), **labels}))

    def add_class(self, typed: str) -> str:
        name = normalise(typed)
        if not name or len(name) > _LONGEST_NAME or printable(name) != name:
            raise InputError(f'A class needs a name of 1 to {_LONGEST_NAME} visible characters.')
        if unescape(name) != name:
            raise InputError('Leave out the first apostrophe, which spreadsheets would drop.')
        with self._lock:
            if name.casefold() in map(str.casefold, [NONE, *self.verdicts().classes]):
                raise InputError(f'{name!r} is there already.')
            keep_added_classes(self.path, [name])
        return name

    def _settled(self) -> dict[str, str]:
        path = self.path / _SETTLED
        return read_json(path)['labels'] if path.is_file() else {}

    def _replace(self, before: Rows, after: Rows) -> None:
        rows = [row for group in after.values() for row in group]
        kept = {row.key for row in rows}
        removed = [row for group in before.values() for row in group if row.key not in kept]
        if self._has_typed_rows:
            # A typed row may spell its path in another way, and must be found to be replaced.
            self.label_file.follow([entry.segment for entry in self._verdicts.catalogue.entries])
        self.label_file.update(rows, removed)
        self._read_at = self._read_at._replace(labels='')


def _require_reviewable(folder: Path, labels: Path) -> None:
    if not (folder / CATALOGUE).is_file():
        if not (folder / 'predictions.csv').is_file():
            raise InputError(f'{folder} holds no finished run. Make one with `mmi2v adapt`.')
        raise InputError(
            f'{folder} is from an earlier mmi2v. Run its `mmi2v adapt` command once more, which '
            'upgrades it.'
        )
    for path in (labels, folder / ADDED_CLASSES):
        if not path.resolve().is_relative_to(folder.resolve()):
            raise InputError(
                f'{path} is a link to a file outside the folder, which the page would show. '
                'Put a copy of that file in its place.'
            )


def _stamp(*paths: Path) -> str:
    states = []
    for path in paths:
        with suppress(FileNotFoundError):
            status = path.stat()
            states.append([path.name, status.st_ino, status.st_size, status.st_mtime_ns])
    return digest_of(states)[:12]
