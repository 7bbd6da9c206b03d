import logging
import shutil
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path
from typing import Any

from mmaction.registry import RUNNERS
from mmengine.config import Config

from ...acceleration.allocator import keeping_freed_memory
from ...errors import InputError
from ...fileio.atomic import atomic_write
from ...fileio.domains import Listing, list_domains, load_domains
from ...log import also_log_to, logger
from ..config.files import format_config, load_config
from ..config.resolving import plain_config, resolve
from ..device import prefer_determinism
from ..preflight import check_pipelines, check_stage, check_start, explained
from ..processes import is_main, on_each_node, on_main, start_processes
from ..results import write_results
from ..scoring import Scorer
from ..stage import Stage
from ..testing import test_checkpoint
from ..work_folder import WorkFolder, load_checkpoint
from .stage_runner import StageRunner


@RUNNERS.register_module()
class StagedRunner:
    """Runs a config's stages in order. They talk only through the work folder's files.

    A finished stage is skipped, and a broken one resumed. One whose settings or inputs have
    changed is done again with those after it, and the earlier results are set aside.
    """

    def __init__(self, cfg: Config, resume_from: str | None = None) -> None:
        self._resume_from = resume_from
        if cfg.get('resume') and cfg.filename:
            # mmaction2's own `--resume` overwrites `load_from`, with its file or with None.
            configured = load_config(cfg.filename).get('load_from')
            if cfg.get('load_from') != configured:
                self._resume_from, cfg.load_from = cfg.get('load_from'), configured
        self.cfg, self.run = cfg, resolve(cfg)
        if not self.run.work_dir:
            raise InputError('The config needs a work_dir.')
        self.work = WorkFolder(self.run.work_dir)
        if self.run.randomness.get('deterministic'):
            prefer_determinism()
        start_processes(self.run.launcher, self.run.env_cfg.get('dist_cfg', {}))
        logger.setLevel(self.run.log_level if is_main() else logging.ERROR)

    @classmethod
    def from_cfg(cls, cfg: Config) -> 'StagedRunner':
        return cls(cfg)

    def train(self) -> dict[str, Any]:
        """Returns what ``metrics.json`` holds."""
        listing = on_main(lambda: list_domains(self.run.data))
        stages = self._build_stages(listing.classes)
        with self._work_folder(), keeping_freed_memory():
            self._read_data(listing, stages)
            scorer = Scorer(self.run, stages[0].domains.classes, stages[0].domains.test)
            finished = self._train_stages(stages, scorer)
            on_main(self._write_config)
            is_complete = len(finished) == len(stages)
            if is_complete:
                on_main(lambda: self._publish_model(finished[-1]))
            return write_results(self.work, finished, scorer, is_complete)

    def test(self) -> dict[str, float]:
        """Score the checkpoint ``load_from`` on the test videos."""
        with keeping_freed_memory():
            return test_checkpoint(self.run, Path(self.cfg.load_from), self.work)

    val = test

    def _build_stages(self, classes: list[str]) -> list[Stage]:
        stages, built = [], {}  # type: ignore[var-annotated]
        for name in self.run.stages:
            with explained(f"In the stage {name!r}, a pipeline can't be built"):
                stages.append(Stage(name, self.run, classes, self.work, built))
            check_stage(stages[-1])
            check_start(stages[-1], stages)
        return stages

    @contextmanager
    def _work_folder(self) -> Iterator[None]:
        with ExitStack() as held:
            on_main(lambda: held.enter_context(self.work.claimed(self.run.stages)))
            on_main(lambda: held.enter_context(also_log_to(self.work / 'train.log')))
            yield

    def _read_data(self, listing: Listing, stages: list[Stage]) -> None:
        store = self.run.store(with_flow=any(stage.settings.flow_model for stage in stages))
        domains = on_main(lambda: load_domains(listing, store))
        if self.run.launcher != 'none':
            on_each_node(lambda: is_main() or load_domains(listing, store))
        logger.info(
            f'{len(domains.classes)} classes, {len(domains.source.media)} source items, '
            f'{len(domains.target.media)} target videos'
        )
        for stage in stages:
            stage.domains = domains
            check_pipelines(stage)

    def _train_stages(self, stages: list[Stage], scorer: Scorer) -> list[Stage]:
        finished: list[Stage] = []
        fingerprint, only = '', self.run.run_stage
        for stage in stages:
            for earlier in finished:
                if earlier.name in stage.label_sources:
                    earlier.hand_on_predictions()
            fingerprint = stage.fingerprint(fingerprint)
            may_train, kept = only in (None, stage.name), [one.name for one in finished]
            if may_train and on_main(stage.folder.record).get('fingerprint') != fingerprint:
                on_main(partial(self.work.switch_to, stage.name, fingerprint, kept))
            record = on_main(stage.folder.record)
            if record.get('fingerprint') == fingerprint and record.get('finished'):
                logger.info(f'{stage.name} is finished already')
            elif may_train:
                on_main(partial(self._open_stage, stage, fingerprint))
                logger.info(f'Training {stage.name}')
                StageRunner(stage, fingerprint, scorer.validator(stage)).train()
            elif only in kept:
                break
            else:
                raise InputError(f'--stage {only} needs {stage.name} finished with these settings.')
            finished.append(stage)
            scorer.announce(stage)
        return finished

    def _open_stage(self, stage: Stage, fingerprint: str) -> None:
        if self._resume_from and self._fits_resume_point(stage, fingerprint):
            _copy(Path(str(self._resume_from)), stage.folder.resume_point)
            self._resume_from = None
        self._write_config()

    def _fits_resume_point(self, stage: Stage, fingerprint: str) -> bool:
        checkpoint = load_checkpoint(Path(str(self._resume_from)))
        if 'step' not in checkpoint or checkpoint['meta'].get('stage') not in self.run.stages:
            raise InputError(
                f"{self._resume_from} is no stage's latest.pth. To start from its weights, use "
                '--cfg-options load_from=FILE.'
            )
        is_its_stage = checkpoint['meta']['stage'] == stage.name
        if is_its_stage and checkpoint['meta']['fingerprint'] != fingerprint:
            raise InputError(f'{self._resume_from} was trained with other settings or data.')
        return is_its_stage

    def _write_config(self) -> None:
        self.work.write_config(format_config(plain_config(self.cfg)))

    def _publish_model(self, last: Stage) -> None:
        _copy(last.folder.model, self.work / 'model.pth')


def _copy(source: Path, destination: Path) -> None:
    with source.open('rb') as old, atomic_write(destination) as new:
        shutil.copyfileobj(old, new)
