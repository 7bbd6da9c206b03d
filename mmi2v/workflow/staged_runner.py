import logging
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext
from dataclasses import replace
from pathlib import Path

from mmaction.registry import RUNNERS
from mmengine.config import Config

from ..acceleration.allocator import keeping_freed_memory
from ..engine.device import describe_device, prefer_determinism, require_usable_device
from ..engine.processes import from_all_ranks, is_main, on_each_node, on_main, start_processes
from ..errors import DownloadError, InputError, explained
from ..fileio.added_classes import added_classes, keep_added_classes
from ..fileio.atomic import read_json, write_json
from ..fileio.domains import Domain, Domains, Listing, list_domains, load_domains
from ..fileio.store import digest_of
from ..fileio.tapping import FrameTaker
from ..log import also_log_to, logger
from ..stages import Stage
from ..stages.checks import check_data, check_settings
from ..stages.model import SharedParts
from ..structures.tables import Labels, keys_of
from .config.files import format_config, load_config
from .config.resolving import plain_config, resolve
from .corrections import gather_labels
from .identity import editable_code, settings_identity
from .migration import note_format_1_rows
from .results import Metrics, write_results
from .scoring import Scorer
from .sequence import StageSequence
from .testing import test_checkpoint
from .work_folder import MARKER, WorkFolder

_NOTE_ON_RUN = '.finished.json'


@RUNNERS.register_module()
class StagedRunner:
    """A runner for a config's stages, which talk only through the work folder's files.

    A finished stage is skipped, and a broken one resumed. One whose settings, inputs or code have
    changed is done again with those after it, and the earlier results are set aside.

    Args:
        resume_from: A ``latest.pth`` from another folder.
        shared: Models that an earlier run in this process has built.
    """

    def __init__(
        self, cfg: Config, resume_from: str | None = None, shared: SharedParts | None = None
    ) -> None:
        self._resume_from = resume_from
        if cfg.get('resume') and cfg.filename:
            # mmaction2's own `--resume` overwrites `load_from`, with its file or with None.
            configured = load_config(cfg.filename).get('load_from')
            if cfg.get('load_from') != configured:
                self._resume_from = cfg.get('load_from')
                cfg.load_from = configured
        self.cfg = cfg
        self.run = resolve(cfg)
        if not self.run.work_dir:
            raise InputError('The config needs a work_dir.')
        self.work = WorkFolder(self.run.work_dir)
        self._shared = shared or SharedParts()
        require_usable_device()
        if self.run.randomness.get('deterministic'):
            prefer_determinism()
        start_processes(self.run.launcher, self.run.env_cfg.get('dist_cfg', {}))
        logger.setLevel(self.run.log_level if is_main() else logging.ERROR)

    @classmethod
    def from_cfg(cls, cfg: Config) -> StagedRunner:
        return cls(cfg)

    def train(self) -> Metrics:
        """Returns what ``metrics.json`` holds."""
        listing = on_main(lambda: list_domains(self.run.data, leave_out=[self.work.path]))
        added = on_main(lambda: self._added_classes(listing))
        try:
            stages = self._build_stages(listing.classes + added)
            identities = {stage.name: settings_identity(stage) for stage in stages}
        except DownloadError as error:
            return self._finished_already(listing, added, error)
        with self._claimed(), keeping_freed_memory():
            with self._encoding_ahead(stages[0]) as taker:
                domains, given = self._read_data(listing, added, taker)
            for stage in stages:
                stage.domains = domains
                stage.given = Labels.unknown(keys_of(domains.target.segments)).updated(given)
                check_data(stage)
            scorer = Scorer(self.run, domains.classes, domains.test, given)
            sequence = StageSequence(self.work, scorer, self._write_config, self._resume_from)
            finished = sequence.run(stages, identities)
            on_main(self._write_config)
            is_complete = len(finished) == len(stages)
            metrics = write_results(self.work, finished, scorer, given, is_complete)
            if is_complete:
                note = dict(signature=self._signature(domains, given))
                on_main(lambda: write_json(self.work / _NOTE_ON_RUN, note))
            return metrics

    def warm_up(self) -> None:
        """Build the frozen encoders among the ``shared`` parts, and read what a run compares."""
        self.work.note_on_model()
        listing = list_domains(self.run.data, leave_out=[self.work.path])
        classes = listing.classes + self._added_classes(listing)
        unread = Domain([])
        for stage in self._build_stages(classes):
            stage.domains = Domains(classes, unread, unread, unread, listing.descriptions)
            for step in stage.steps:
                step.warm_up(stage)
            if stage.settings.feature_cache:
                settings_identity(stage)
                editable_code(stage)
                recognizer = stage.model.starting_recognizer()
                stage.model.checkpoint(recognizer)
                stage.model.encoder_graph(recognizer)

    def test(self) -> dict[str, float]:
        """Score the checkpoint ``load_from`` on the test videos."""
        with keeping_freed_memory():
            return test_checkpoint(self.run, Path(self.cfg.load_from), self.work)

    val = test

    def _added_classes(self, listing: Listing) -> list[str]:
        return added_classes(self.work.path, self.run.add_classes, listing.classes)

    def _build_stages(self, classes: list[str]) -> list[Stage]:
        stages: list[Stage] = []
        for name in self.run.stages:
            with explained(f"In the stage {name!r}, a pipeline or a step can't be built"):
                stage = Stage(name, self.run, classes, self.work.path, stages, self._shared)
            check_settings(stage)
            stages.append(stage)
        return stages

    @contextmanager
    def _claimed(self) -> Iterator[None]:
        with ExitStack() as held:
            on_main(lambda: held.enter_context(self.work.claimed(self.run.stages)))
            on_main(lambda: held.enter_context(also_log_to(self.work / 'train.log')))
            require_shared_folder(self.work)
            yield

    def _encoding_ahead(self, first: Stage) -> AbstractContextManager[FrameTaker | None]:
        """Only a new run on one process is sure to need every file's features, and all from here.

        A mistake in a list of labels must not wait for minutes of encoding to show.
        """
        is_new = not self.work.stages() and self.run.launcher == 'none'
        if not is_new or self.run.data.labels or not first.settings.feature_cache:
            return nullcontext()
        return first.model.encoding_ahead(first.model.starting_recognizer())

    def _read_data(
        self, listing: Listing, added: list[str], taker: FrameTaker | None = None
    ) -> tuple[Domains, Labels]:
        """The domains, and a person's labels for the target and the test videos."""
        with_flow = any(stage.flow_model for stage in self.run.stages.values())
        store = self.run.store(with_flow)
        windows = self.run.window_settings()
        domains = on_main(lambda: load_domains(listing, store, windows, taker))
        if self.run.launcher != 'none':
            on_each_node(lambda: is_main() or load_domains(listing, store, windows))
        domains = replace(domains, classes=domains.classes + added)
        logger.info(
            f'{len(domains.classes)} classes, {len(domains.source.segments)} source items, '
            f'{len(domains.target.videos)} target videos, on {describe_device()}'
        )
        if recordings := domains.target.recordings:
            count = len(domains.target.windows)
            logger.info(f'{len(recordings)} are long recordings, adapted on as {count:,} windows')
        videos = list(dict.fromkeys(domains.target.everything + domains.test.everything))
        on_main(lambda: keep_added_classes(self.work.path, added))
        on_main(lambda: note_format_1_rows(self.work, videos, domains.classes))
        parts = videos + domains.target.windows + domains.test.windows
        given = on_main(lambda: gather_labels(self.work, self.run.data, parts, domains.classes))
        return domains, given

    def _finished_already(
        self, listing: Listing, added: list[str], error: DownloadError
    ) -> Metrics:
        """A model that can't be had changes no result: the run is as it should be, or stops."""
        if not on_main((self.work / 'metrics.json').exists):
            raise error
        with self._claimed():
            signature = self._signature(*self._read_data(listing, added))
            note = self.work / _NOTE_ON_RUN
            is_same = on_main(lambda: note.exists() and read_json(note)['signature'] == signature)
            if self.run.force or not is_same:
                raise DownloadError(f'{error} The results in {self.work.path} are unchanged.')
            logger.info(f'The run in {self.work.path} is finished already')
            return on_main(lambda: read_json(self.work / 'metrics.json'))

    def _signature(self, domains: Domains, given: Labels) -> str:
        """Names a run without reading any weights."""
        videos = domains.target.everything + domains.test.everything
        files = [(segment.name, segment.digest) for segment in videos]
        labels = [given.keys.tolist(), given.labels.tolist()]
        config = format_config(plain_config(self.cfg))
        return digest_of([config, domains.classes, domains.source.digest, files, labels])

    def _write_config(self) -> None:
        self.work.write_config(format_config(plain_config(self.cfg)))


def require_shared_folder(work: WorkFolder) -> None:
    """Every rank reads the stages' files, which only the first one writes."""
    if not all(from_all_ranks((work / MARKER).exists())):
        raise InputError(f'Not every node sees {work.path}. Choose a work folder that they share.')
