"""What the steps of one stage work with."""

from collections.abc import Callable, Sequence
from functools import cached_property
from pathlib import Path

import numpy as np
from torch import nn

from ..engine.inference import Outputs
from ..engine.processes import on_main
from ..errors import InputError
from ..fileio.domains import Domains
from ..fileio.store import digest_of
from ..structures.segment import Segment
from ..structures.tables import Labels, Table, keys_of
from .files import Record, StageFolder, load_arrays, load_checkpoint, save_arrays
from .model import SharedParts, StageModel
from .settings import RunSettings
from .step import build_steps

HANDED_ON = 'labels'


class Stage:
    """Some steps that share a model and a folder, and are done or redone together.

    Attributes:
        earlier: The stages before it, by name.
        domains: The data, once it has been read. It holds no answers.
        given: A person's labels, with a row for every target segment.
        record: What goes into ``stage.json``. Steps may add to its ``facts``.
        report_progress: Scores a recognizer during training, for the log alone.
    """

    domains: Domains
    given: Labels

    def __init__(
        self,
        name: str,
        run: RunSettings,
        classes: list[str],
        work: Path,
        earlier: Sequence[Stage] = (),
        shared: SharedParts | None = None,
    ) -> None:
        self.name = name
        self.run = run
        self.classes = classes
        self.seed = run.seed
        self.settings = run.stages[name]
        self.folder = StageFolder(work / name)
        self.earlier = {stage.name: stage for stage in earlier}
        self.model = StageModel(name, run, classes, shared)
        self.steps = build_steps(self.settings.steps)
        self.record = Record(steps=0, history=[], facts={})
        self.report_progress: Callable[[nn.Module], float | None] | None = None
        self._tables: dict[str, Table] = {}

    @cached_property
    def recognizer(self) -> nn.Module:
        """The model that the steps fit, and that the stage saves when they are done."""
        recognizer = self.model.starting_recognizer()
        if self.settings.start_from:
            path = self.earlier[self.settings.start_from].folder.model
            self.model.load_into(recognizer, on_main(lambda: load_checkpoint(path)), path)
        return recognizer

    @cached_property
    def finished_recognizer(self) -> nn.Module:
        return self.model.trained_recognizer(load_checkpoint(self.folder.model), self.folder.model)

    def write(self, name: str, table: Table) -> None:
        """Keep a table for later steps, of this stage or another."""
        self._tables[name] = table
        on_main(lambda: save_arrays(self.folder.table(name), **table.columns()))

    def read[Kind: Table](self, name: str, kind: type[Kind]) -> Kind:
        """The table of that name that was written last."""
        if (table := self.find(name, kind)) is None:
            raise InputError(f'No step up to the stage {self.name!r} has written {name!r}.')
        return table

    def find[Kind: Table](self, name: str, kind: type[Kind]) -> Kind | None:
        """Like :meth:`read`, for a table that may not have been written."""
        tables = (stage.own_table(name, kind) for stage in (self, *reversed(self.earlier.values())))
        return next((table for table in tables if table is not None), None)

    def own_table[Kind: Table](self, name: str, kind: type[Kind]) -> Kind | None:
        path = self.folder.table(name)
        # A broken run's tables are stale until their steps have run again.
        if name not in self._tables and self.record.get('finished') and on_main(path.exists):
            self._tables[name] = kind(**on_main(lambda: load_arrays(path)))
        table = self._tables.get(name)
        if table is not None and not isinstance(table, kind):
            raise InputError(f'The table {name!r} is {type(table).__name__}, not {kind.__name__}.')
        return table

    def handed_on(self) -> Labels:
        """A finished stage's labels for the target, with a person's in place of its own.

        They are its model's predictions, unless a step wrote the table ``labels``.
        """
        target = self.domains.target.segments
        labels = self.own_table(HANDED_ON, Labels)
        if labels is None:
            scores = self.outputs(target, 'the target').scores
            labels = Labels.from_scores(keys_of(target), scores, self.name)
        return Labels.unknown(keys_of(target)).updated(labels).updated(self.given)

    def outputs(self, segments: Sequence[Segment], what: str, trained: bool = True) -> Outputs:
        """The finished, or the starting, model's outputs. They are worked out once and kept."""
        key = digest_of([keys_of(segments).tolist(), self.settings.test_pipeline, trained])
        path = self.folder.outputs(key[:16])
        if not on_main(path.exists):
            recognizer = self.finished_recognizer if trained else self.model.starting_recognizer()
            new = self.model.predict(recognizer, segments, what)
            features = new.features['rgb']
            on_main(lambda: save_arrays(path, scores=new.scores, none=new.none, features=features))
        arrays = on_main(lambda: load_arrays(path))
        none = arrays.get('none', np.zeros(len(segments)))  # format 1 has no such array
        return Outputs(arrays['scores'], none, dict(rgb=arrays['features']), {})

    def whole_data(self) -> list[object]:
        """Names everything that a step could read of the data."""
        target = [(segment.name, segment.digest) for segment in self.domains.target.segments]
        return [
            self.model.store.short_side,
            self.settings.test_pipeline,
            self.domains.source.digest,
            self.domains.descriptions,
            target,
            None
            if self.run.source_only
            else [self.given.labels.tolist(), self.given.origins.tolist()],
        ]
