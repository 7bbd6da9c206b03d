"""Writes what a run leaves at the top of its work folder."""

from typing import Any

import numpy as np

from ..fileio.atomic import write_json, write_text
from ..log import logger
from ..predictions import format_predictions, to_predictions
from .processes import on_main
from .reporting import write_report
from .scoring import Scorer
from .stage import Stage
from .work_folder import WorkFolder


def write_results(
    work: WorkFolder, stages: list[Stage], scorer: Scorer, is_complete: bool
) -> dict[str, Any]:
    """``metrics.json`` for the finished ``stages``. A complete run also gets the other files."""
    test, last = scorer.test, stages[-1]
    metrics: dict[str, Any] = dict(
        classes=last.classes,
        videos=len(test.everything),
        unreadable=len(test.everything) - len(test.media),
        scored=scorer.scored,
        final_stage=last.name if is_complete else None,
        **(scorer.score_stage(last) if is_complete else {}),
        stages={stage.name: _stage_metrics(stage, scorer) for stage in stages},
    )
    if 0 < scorer.scored < len(test.everything):
        logger.warning(f'Only {scorer.scored} of {len(test.everything)} videos have an answer.')
    on_main(lambda: write_json(work / 'metrics.json', metrics))
    if is_complete:
        scores = last.outputs(test.media, 'the test videos').scores
        predictions = to_predictions(test.everything, scores, last.classes)
        on_main(lambda: write_text(work / 'predictions.csv', format_predictions(predictions)))
        if last.run.report:
            write_report(work, stages, scorer, metrics['stages'], predictions)
        logger.info(f'The results are in {work.path}')
    return metrics


def _stage_metrics(stage: Stage, scorer: Scorer) -> dict[str, Any]:
    record = on_main(stage.folder.record)
    guesses = stage.outputs(scorer.test.media, 'the test videos').scores.argmax(1)
    metrics = dict(
        **scorer.score_stage(stage),
        steps=record['steps'],
        seconds=record['seconds'],
        class_counts=np.bincount(guesses, minlength=len(stage.classes)).tolist(),
        last_logged=record['history'][-1],
    )
    if record['has_own_labels']:
        metrics['selection'] = on_main(lambda: scorer.selection(stage))
    return metrics
