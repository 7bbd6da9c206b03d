"""Gathers a person's labels into ``labels.csv``, from every place where they can be given."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from ..errors import InputError
from ..fileio.added_classes import added_classes
from ..fileio.atomic import read_json, write_json
from ..fileio.domains import DataSettings, own_numbers
from ..fileio.label_file import (
    GivenLabel,
    LabelFile,
    as_table,
    given_label,
    label_numbers,
    label_text,
    tie_to_content,
)
from ..fileio.lists import read_rows
from ..log import logger
from ..structures.segment import Segment
from ..structures.tables import Labels
from .editable_tables import EditableTable
from .work_folder import WorkFolder


def gather_labels(
    work: WorkFolder, data: DataSettings, segments: Sequence[Segment], classes: Sequence[str]
) -> Labels:
    """A row for each of the ``segments`` that a person has spoken of."""
    file = LabelFile(work.path)
    file.follow(segments)
    take_edits(work, classes)
    if data.labels and not _is_same_file(data.path('labels'), file.path):
        _take_list(work, data, segments, classes)
    if lost := file.follow(segments):
        logger.warning(
            f'{len(lost)} rows of {file.path}, such as {lost[0].path}, are about videos that are '
            'not in the target, or whose content has changed. They are kept, but not used.'
        )
    rows = file.read()
    too_new = added_classes(work.path, (), classes)  # since this run began, so they must wait
    labels = as_table([row for row in rows if row.label not in too_new], segments, classes)
    if len(labels):
        withheld = f', and leaving out {labels.is_withheld.sum()}' * labels.is_withheld.any().item()
        logger.info(f'Using your labels for {labels.is_given.sum()} videos{withheld}')
    return labels


def take_edits(work: WorkFolder, classes: Sequence[str]) -> None:
    """Of two edited files that disagree, the one that was saved last wins."""
    paths = [work / 'predictions.csv', *(stage.pseudo_labels for stage in work.stages())]
    for path in sorted(filter(Path.exists, paths), key=lambda path: path.stat().st_mtime):
        table = EditableTable(path)
        changes, rows = table.edits(classes)
        if changes:
            label_numbers(changes, classes)
            LabelFile(work.path).update(changes)
            table.accept(rows)
            logger.info(f'Took {len(changes)} edits of {path} into labels.csv')


def _take_list(
    work: WorkFolder, data: DataSettings, segments: Sequence[Segment], classes: Sequence[str]
) -> None:
    """``--labels``. A row that was taken before doesn't undo a later change to its video."""
    path = data.path('labels')
    root = data.root('target') or path.parent
    # A blank row is one that hasn't been filled in yet, as in a copy of to_label.csv.
    listed = [given_label(*row) for row in read_rows(path, root) if row[0].label]
    rows = [row for row in tie_to_content(listed, segments, root) if row.digest]
    if not rows:
        raise InputError(f'{path} labels none of the videos. It needs "path,label" rows.')
    if len(rows) < len(listed):
        logger.warning(f'{len(listed) - len(rows)} rows of {path} name no video of the target.')
    rows = _in_own_spelling(rows, classes, data)
    note = work / '.labels.taken.json'
    before = set(map(tuple, read_json(note)['rows'])) if note.exists() else set()
    file = LabelFile(work.path)
    present = {row.key for row in file.read()}
    file.update([r for r in rows if r.key not in present or (*r.key, r.label) not in before])
    write_json(note, dict(rows=[(*row.key, row.label) for row in rows]))


def _in_own_spelling(
    rows: list[GivenLabel], classes: Sequence[str], data: DataSettings
) -> list[GivenLabel]:
    try:
        numbers = label_numbers(rows, classes, own_numbers(data))
    except InputError as error:
        raise InputError(f'{error} For a new class, give --add-class NAME.') from error
    pairs = zip(rows, numbers, strict=True)
    return [replace(row, label=label_text(number, classes)) for row, number in pairs]


def _is_same_file(first: Path, second: Path) -> bool:
    return second.exists() and first.samefile(second)
