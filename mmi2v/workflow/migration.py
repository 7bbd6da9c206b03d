"""Opens the work folders of format 1, which kept no note of the rows that they wrote.

A person's edits are told from the model's own labels by the outputs that the stages stored.
"""

import json
import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from ..fileio.atomic import read_json
from ..fileio.lists import read_rows
from ..fileio.tables import read_flag, read_number
from ..stages import Stage
from ..stages.files import StageFolder, load_arrays
from ..stages.stage import HANDED_ON
from ..structures.segment import Segment
from ..structures.tables import Labels
from .editable_tables import EditableTable, WrittenRow
from .work_folder import WorkFolder

# A head that was fitted to a label never thinks as little of it as this.
_NEVER_FITTED = 0.02


class _OldTable:
    """The labelled rows of a format-1 file, in the order in which they were written."""

    def __init__(self, path: Path, segments: Sequence[Segment]) -> None:
        places = {segment.name: at for at, segment in enumerate(segments)}
        digests = {segment.name: segment.digest for segment in segments}
        listed = [(row, cells) for row, cells in read_rows(path) if cells.get('confidence')]
        if all(row.name in places for row, _ in listed):  # a spreadsheet may have sorted them
            listed.sort(key=lambda pair: places[pair[0].name])
        self.confidence = np.array([read_number(c['confidence'], r.origin) for r, c in listed])
        self.rows = [
            WrittenRow(
                row.name,
                digests.get(row.name, ''),
                row.label or '',
                read_flag(cells.get('selected') or '1', row.origin),
            )
            for row, cells in listed
        ]

    def relabelled(self, labels: Sequence[str]) -> list[WrittenRow]:
        return [row._replace(label=label) for row, label in zip(self.rows, labels, strict=True)]

    def as_predicted(self, stage: StageFolder, classes: Sequence[str]) -> list[WrittenRow]:
        """The rows, had they the labels of the stored outputs whose confidences they have."""
        for scores in _stored_scores(stage):
            if (kept := self._rows_among(scores.max(1))) is not None:
                rows = self.relabelled([classes[label] for label in scores[kept].argmax(1)])
                return [row._replace(selected=True) for row in rows]
        return self.rows

    def _rows_among(self, confidence: np.ndarray) -> list[int] | None:
        """Each row's place among the outputs. Some rows may have been deleted."""
        if len(confidence) == len(self.rows):
            agrees = np.isclose(confidence, self.confidence, atol=1e-3)
            return list(range(len(confidence))) if agrees.mean() > 0.5 else None
        left = iter(enumerate(confidence))
        kept = [next((at for at, v in left if abs(v - own) < 1e-4), -1) for own in self.confidence]
        return None if -1 in kept else kept


def note_format_1_rows(work: WorkFolder, segments: Sequence[Segment], classes: list[str]) -> None:
    """Work out what each editable file first held, so that its edits are found like any other's."""
    stages = [stage for stage in work.stages() if _format_of(stage.record_file) == 1]
    if not stages:
        return
    stages.sort(key=lambda stage: stage.record_file.stat().st_mtime)
    if (work / 'metrics.json').exists():
        metrics = read_json(work / 'metrics.json')
        classes = metrics['classes']
        order = list(metrics['stages'])
        stages.sort(key=lambda s: order.index(s.path.name) if s.path.name in order else len(order))
    upstream: _OldTable | None = None
    first_rows: list[WrittenRow] = []
    for position, stage in enumerate(stages):
        if stage.pseudo_labels.exists():
            table = _OldTable(stage.pseudo_labels, segments)
            if not stage.record().get('has_own_labels'):
                first_rows = table.as_predicted(stage, classes)
            elif upstream:
                first_rows = _as_selected(table, stage, [upstream.rows, first_rows])
            else:
                first_rows = _as_refined(table, work, stages[position:], classes)
            upstream = table
            EditableTable(stage.pseudo_labels).remember(first_rows)
    if (work / 'predictions.csv').exists() and _format_of(work / 'metrics.json') == 1:
        table = _OldTable(work / 'predictions.csv', segments)
        EditableTable(work / 'predictions.csv').remember(table.as_predicted(stages[-1], classes))
    for stage in stages:
        stage.write_record(stage.record())


def import_own_labels(stage: Stage) -> None:
    """A finished format-1 stage has the labels that it hands on in ``pseudo_labels.csv`` alone."""
    table = _OldTable(stage.folder.pseudo_labels, stage.domains.target.segments)
    keys = np.array([row.digest for row in table.rows], str)
    numbers = np.array([stage.classes.index(row.label) for row in table.rows])
    selected = np.array([row.selected for row in table.rows])
    labels = Labels(keys, numbers, table.confidence, selected, np.full(len(keys), stage.name))
    stage.write(HANDED_ON, labels)


def _as_selected(
    table: _OldTable, stage: StageFolder, versions: list[list[WrittenRow]]
) -> list[WrittenRow]:
    """A selector hands on the labels that it was given, which were one of these ``versions``."""
    taken = [{row.name: row.label for row in rows} for rows in versions]
    rows = table.relabelled(
        [
            row.label
            if row.label in (labels.get(row.name) for labels in taken)
            else taken[0].get(row.name, row.label)
            for row in table.rows
        ]
    )
    by_epoch = load_arrays(stage.selections)['by_epoch']
    ends_with_epoch = len(by_epoch) and stage.record()['steps'] % len(by_epoch) == 0
    if ends_with_epoch and by_epoch.shape[1] == len(rows) and _was_saved_later(stage):
        return [row._replace(selected=bool(s)) for row, s in zip(rows, by_epoch[-1], strict=True)]
    return rows


def _as_refined(
    table: _OldTable, work: WorkFolder, stages: list[StageFolder], classes: list[str]
) -> list[WrittenRow]:
    """Refined labels were stored nowhere else, but the log counts them, and a head learnt them."""
    stage, *later = stages
    table.rows = [row._replace(selected=True) for row in table.rows]
    counts = Counter(row.label for row in table.rows)
    surplus = counts - (_logged_counts(work, classes) or counts)
    learnt = _first_version(work, stage, later[0]) if later else None
    fitting = [s for s in (_stored_scores(learnt) if learnt else ()) if len(s) == len(table.rows)]
    if not fitting or not (surplus or _was_saved_later(stage)):
        return table.rows
    labels = [row.label for row in table.rows]
    numbers = np.array([classes.index(label) if label in classes else 0 for label in labels])
    scores = max(fitting, key=lambda scores: (scores.argmax(1) == numbers).mean())
    belief = scores[np.arange(len(labels)), numbers]
    for at in belief.argsort():
        is_doubted = scores[at].argmax() != numbers[at] or labels[at] not in classes
        if is_doubted and (surplus[labels[at]] > 0 or belief[at] < _NEVER_FITTED):
            surplus[labels[at]] -= 1
            labels[at] = classes[scores[at].argmax()]
    return table.relabelled(labels)


def _first_version(work: WorkFolder, stage: StageFolder, following: StageFolder) -> StageFolder:
    """The ``following`` stage as it was trained first, before any edit redid it."""
    numbered = (path for path in work.path.glob('earlier/*') if path.name.isdecimal())
    first = following
    for place in sorted(numbered, key=lambda path: int(path.name), reverse=True):
        if (place / stage.path.name).exists():
            break
        if StageFolder(place / following.path.name).record().get('finished'):
            first = StageFolder(place / following.path.name)
    return first


def _logged_counts(work: WorkFolder, classes: list[str]) -> Counter[str] | None:
    log = (work / 'train.log').read_text('utf-8') if (work / 'train.log').exists() else ''
    counted = ', '.join(rf'{re.escape(name)} (\d+)' for name in classes)
    found = re.findall(rf'Selected \d+ of \d+ videos: {counted}', log)
    return Counter(dict(zip(classes, map(int, found[-1]), strict=True))) if found else None


def _was_saved_later(stage: StageFolder) -> bool:
    return stage.pseudo_labels.stat().st_mtime > stage.record_file.stat().st_mtime + 0.5


def _stored_scores(stage: StageFolder) -> list[np.ndarray]:
    return [load_arrays(path)['scores'] for path in sorted(stage.path.glob('outputs-*.npz'))]


def _format_of(path: Path) -> int | None:
    return json.loads(path.read_bytes())['format_version'] if path.exists() else None
