"""Goes through a run's stages, and does those that aren't finished."""

import shutil
import time
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path

import numpy as np

from ..engine.processes import on_main
from ..errors import InputError
from ..fileio.atomic import atomic_write
from ..log import logger
from ..stages import Stage
from ..stages.files import Record, StageFolder, load_checkpoint, save_checkpoint
from ..stages.stage import HANDED_ON
from ..structures.tables import Labels
from .identity import editable_code, fingerprint
from .migration import import_own_labels
from .results import write_pseudo_labels
from .scoring import Scorer
from .work_folder import WorkFolder


class StageSequence:
    """The stages of one run, in their work folder.

    Args:
        before_stage: Called on rank 0 when a stage is about to start.
        resume_from: A ``latest.pth`` from another folder, for the stage that it is from.
    """

    def __init__(
        self,
        work: WorkFolder,
        scorer: Scorer,
        before_stage: Callable[[], None],
        resume_from: str | None = None,
    ) -> None:
        self.work = work
        self.scorer = scorer
        self._before_stage = before_stage
        self._resume_from = resume_from

    def run(self, stages: Sequence[Stage], identities: Mapping[str, dict]) -> list[Stage]:
        """Returns the stages that are finished. With ``--stage``, those may not be all."""
        finished: list[Stage] = []
        previous = Record(fingerprint='', code={})
        for stage in stages:
            only = stage.run.run_stage
            stage.record['fingerprint'] = fingerprint(
                stage, identities[stage.name], previous['fingerprint']
            )
            stage.record['code'] = previous['code'] | editable_code(stage)
            previous = stage.record
            may_run = only in (None, stage.name)
            if may_run:
                on_main(partial(self._open, stage, [each.name for each in finished]))
            if on_main(partial(_is_finished, stage)):
                logger.info(f'{stage.name} is finished already')
                _take_up(stage)
            elif may_run:
                self._do(stage)
            elif only in stage.earlier:
                break
            else:
                raise InputError(f'--stage {only} needs {stage.name} finished with these settings.')
            finished.append(stage)
            if stage.record['has_own_labels'] or _is_taken_from(stage):
                write_pseudo_labels(stage)
            self.scorer.announce(stage)
        return finished

    def _open(self, stage: Stage, keep: list[str]) -> None:
        """Leave the stage's folder with its own files, or with none."""

        def fits(folder: StageFolder) -> bool:
            is_same = folder.belongs_to(stage.record['fingerprint'], stage.record['code'])
            return is_same and not stage.run.force

        if not fits(stage.folder) and not self.work.make_room(stage.name, keep, fits):
            identity = Record(fingerprint=stage.record['fingerprint'], code=stage.record['code'])
            stage.folder.write_record(identity)

    def _do(self, stage: Stage) -> None:
        on_main(partial(self._adopt_resume_point, stage))
        on_main(self._before_stage)
        logger.info(f'Training {stage.name}')
        stage.report_progress = self.scorer.validator(stage)
        started = time.monotonic()
        for step in stage.steps:
            step.run(stage)
        labels = stage.own_table(HANDED_ON, Labels)
        if labels is not None:
            _log_selection(labels, stage.classes)
        seconds = stage.record.get('seconds', 0) + time.monotonic() - started
        stage.record.update(
            Record(finished=True, has_own_labels=labels is not None, seconds=round(seconds, 1))
        )
        checkpoint = stage.model.checkpoint(stage.recognizer)
        checkpoint['meta']['fingerprint'] = stage.record['fingerprint']
        on_main(lambda: save_checkpoint(stage.folder.model, checkpoint))
        on_main(lambda: stage.folder.write_record(stage.record))
        on_main(lambda: stage.folder.resume_point.unlink(missing_ok=True))
        del stage.recognizer  # later stages need the memory
        stage.record.update(on_main(stage.folder.record))  # rank 0's times and history

    def _adopt_resume_point(self, stage: Stage) -> None:
        if not self._resume_from:
            return
        path = Path(self._resume_from)
        checkpoint = load_checkpoint(path)
        if 'step' not in checkpoint or checkpoint['meta'].get('stage') not in stage.run.stages:
            raise InputError(
                f"{path} is no stage's latest.pth. To start from its weights, use "
                '--cfg-options load_from=FILE.'
            )
        if checkpoint['meta']['stage'] == stage.name:
            if checkpoint['meta']['fingerprint'] != stage.record['fingerprint']:
                raise InputError(f'{path} was trained with other settings or data.')
            with path.open('rb') as old, atomic_write(stage.folder.resume_point) as new:
                shutil.copyfileobj(old, new)
            self._resume_from = None


def _is_finished(stage: Stage) -> bool:
    is_own = stage.folder.belongs_to(stage.record['fingerprint'], stage.record['code'])
    return is_own and stage.folder.record().get('finished', False)


def _take_up(stage: Stage) -> None:
    stage.record.update(on_main(stage.folder.record))
    if stage.record['has_own_labels'] and stage.own_table(HANDED_ON, Labels) is None:
        import_own_labels(stage)


def _is_taken_from(stage: Stage) -> bool:
    sets = (samples for other in stage.run.stages.values() for samples in other.samples.values())
    return any(samples.labels_from == stage.name for samples in sets)


def _log_selection(labels: Labels, classes: list[str]) -> None:
    counts = np.bincount(labels.labels[labels.selected], minlength=len(classes))
    pairs = (f'{name} {count}' for name, count in zip(classes, counts, strict=True))
    logger.info(f'Selected {counts.sum()} of {len(labels)} videos: {", ".join(pairs)}')
