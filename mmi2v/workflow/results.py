"""Writes what a run leaves for people to read."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from ..engine.processes import on_main
from ..fileio.atomic import format_json
from ..fileio.keeping import write_keeping
from ..fileio.label_file import LabelFile, label_text
from ..fileio.store import digest_of
from ..fileio.tables import format_csv
from ..log import logger
from ..predictions import Prediction, events_of, format_predictions, format_scores, to_predictions
from ..stages import Stage
from ..stages.files import save_checkpoint
from ..structures.segment import Segment
from ..structures.tables import Labels, Ranking
from ..timelines.formats import format_events
from ..timelines.timeline import build_timelines
from ..visualization.catalogue import write_catalogue
from .cataloguing import build_catalogue
from .corrections import take_edits
from .editable_tables import EditableTable, WrittenRow
from .onnx_files import graphs_to_attach
from .reporting import write_report
from .scoring import Scorer
from .trained_model import describe_for_predicting
from .work_folder import WorkFolder

Metrics = dict[str, Any]  # JSON, whose keys the config's metrics choose


def write_results(
    work: WorkFolder, stages: list[Stage], scorer: Scorer, given: Labels, is_complete: bool
) -> Metrics:
    """``metrics.json`` for the finished ``stages``. A complete run also gets the other files."""
    test = scorer.test
    last = stages[-1]
    metrics: Metrics = dict(
        classes=last.classes,
        videos=len(test.everything),
        unreadable=len(test.everything) - len(test.videos),
        given=scorer.given,
        scored=scorer.scored,
        final_stage=last.name if is_complete else None,
        **(scorer.score_stage(last) if is_complete else {}),
        stages={stage.name: _stage_metrics(stage, scorer) for stage in stages},
    )
    if 0 < scorer.scored < len(test.everything) - scorer.given:
        logger.warning(f'Only {scorer.scored} of {len(test.everything)} videos have an answer.')
    if is_complete:
        outputs = last.outputs(test.segments, 'the test videos')
        given_rows = on_main(LabelFile(work.path).read)
        rows = to_predictions(test, outputs.scores, outputs.none, last.classes, given, given_rows)
        on_main(lambda: _write_predictions(work, test.everything, rows, last.classes))
        to_label = _write_to_label(work, last)
        catalogue = build_catalogue(last, given_rows, to_label)
        on_main(lambda: write_catalogue(work.path, catalogue))  # a review page waits for no more
        on_main(lambda: _publish_model(work, last))
    on_main(lambda: write_keeping(work / 'metrics.json', format_json(metrics)))
    if is_complete:
        if last.run.report:
            write_report(work, stages, scorer, metrics['stages'], rows, catalogue)
        logger.info(f'The results are in {work.path}')
    return metrics


def write_pseudo_labels(stage: Stage) -> None:
    """What the stage hands on, for a person to read and edit."""
    labels = stage.handed_on()
    texts = [label_text(label, stage.classes) for label in labels.labels.tolist()]
    columns = zip(stage.domains.target.segments, texts, labels.selected.tolist(), strict=True)
    rows = [WrittenRow(segment.name, segment.digest, text, kept) for segment, text, kept in columns]
    cells = zip(rows, labels.confidence.tolist(), strict=True)
    text = format_csv(
        ('path', 'label', 'confidence', 'selected'),
        ((row.name, row.label, confidence, int(row.selected)) for row, confidence in cells),
    )
    on_main(lambda: EditableTable(stage.folder.pseudo_labels).write(text, rows))


def _write_predictions(
    work: WorkFolder, segments: Sequence[Segment], predictions: list[Prediction], classes: list[str]
) -> None:
    take_edits(work, classes)  # those made while this run went on, for the next one
    rows = [
        WrittenRow(row.path, segment.digest, row.label or '', says_none=row.status == 'none')
        for segment, row in zip(segments, predictions, strict=True)
    ]
    EditableTable(work / 'predictions.csv').write(format_predictions(predictions), rows)
    write_keeping(work / 'scores.csv', format_scores(predictions, classes))
    write_keeping(work / 'segments.csv', format_events(events_of(predictions)))


def _write_to_label(work: WorkFolder, stage: Stage) -> list[Segment]:
    """From the table ``to_label`` if a step wrote one, or else the least certain videos first."""
    target = stage.domains.target.segments
    ranking = stage.find('to_label', Ranking)
    if ranking is not None:
        order = stage.given.positions(ranking.keys)
    elif stage.domains.test.everything is stage.domains.target.everything:
        best_two = np.sort(stage.outputs(target, 'the target').scores, 1)[:, -2:]
        order = np.argsort(best_two[:, 1] - best_two[:, 0], kind='stable')
    else:
        return []
    to_label = [target[at] for at in order if not stage.given.origins[at]]
    names = [(segment.name,) for segment in to_label]
    on_main(lambda: write_keeping(work / 'to_label.csv', format_csv(('path',), names)))
    return to_label


def _publish_model(work: WorkFolder, stage: Stage) -> None:
    description = describe_for_predicting(stage.run, stage.name)

    def write(path: Path) -> None:
        recognizer = stage.finished_recognizer
        checkpoint = stage.model.checkpoint(recognizer, whole=True)
        checkpoint['meta'] |= dict(fingerprint=stage.record['fingerprint'], settings=description)
        save_checkpoint(path, checkpoint, graphs_to_attach(stage.model, recognizer))

    identity = digest_of([stage.record['fingerprint'], description])
    work.publish_model(identity, stage.folder, write)


def _stage_metrics(stage: Stage, scorer: Scorer) -> Metrics:
    record = stage.record
    outputs = stage.outputs(scorer.test.segments, 'the test videos')
    timelines = build_timelines(scorer.test, outputs.scores, outputs.none)
    best = np.array([timeline.chances().argmax() for timeline in timelines])
    guesses = best[best < len(stage.classes)]
    metrics: Metrics = dict(
        **scorer.score_stage(stage),
        steps=record['steps'],
        seconds=record['seconds'],
        class_counts=np.bincount(guesses, minlength=len(stage.classes)).tolist(),
        last_logged=record['history'][-1] if record['history'] else {},
        **record['facts'],
    )
    if record['has_own_labels']:
        metrics['selection'] = scorer.selection(stage)
    return metrics
