"""Works out which segments, with which labels, are in each of a stage's sets of samples."""

import math
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ...engine.processes import on_main
from ...errors import InputError
from ...fileio.labels import look_up
from ...fileio.tables import read_flag, read_number
from ...log import logger
from ...stages import Stage
from ...stages.settings import SampleSettings
from ...structures.segment import Segment
from ...structures.tables import NO_LABEL, NONE_LABEL, Labels, keys_of


class Members(NamedTuple):
    """The samples of one set."""

    segments: list[Segment]
    labels: Labels | None


class TrainingSets:
    """A stage's ``samples``, resolved against its data.

    A person's labels replace the pseudo-labels that a stage takes. In a run whose last stage takes
    none, the videos that have one join its source. Other stages don't depend on them, so that a
    correction never redoes the training that made the labels.
    """

    def __init__(self, stage: Stage) -> None:
        self._stage = stage
        self._target = stage.domains.target.segments

    @property
    def steps_per_epoch(self) -> int:
        domains = dict(source=self._stage.domains.source, target=self._stage.domains.target)
        return max(
            math.ceil(len(domains[samples.domain].segments) / samples.global_batch_size)
            for samples in self._stage.settings.samples.values()
        )

    @cached_property
    def taken(self) -> dict[str, Labels]:
        """The target's labels from each earlier stage or file that a set names."""
        return {name: self._labels_from(name) for name in label_sources(self._stage)}

    @cached_property
    def members(self) -> dict[str, Members]:
        return {name: self._members(name, s) for name, s in self._stage.settings.samples.items()}

    def _labels_from(self, name: str) -> Labels:
        stage = self._stage
        if name in stage.earlier:
            return stage.earlier[name].handed_on()
        listed = on_main(lambda: read_label_file(Path(name), self._target, stage.classes))
        return listed.updated(stage.given)

    def _members(self, name: str, samples: SampleSettings) -> Members:
        stage = self._stage
        is_last = stage.name == list(stage.run.stages)[-1]
        heeds_person = bool(self.taken) or (is_last and not stage.run.source_only)
        given = stage.given if heeds_person else Labels.unknown(stage.given.keys)
        is_usable = ~given.is_withheld & (given.labels != NONE_LABEL)
        if samples.domain == 'source':
            return self._source((given.labels >= 0) & (not self.taken))
        if not samples.labels_from:
            return Members(self._where(is_usable), None)
        labels = self.taken[samples.labels_from]
        if samples.keep == 'rest':
            is_rest = is_usable & ~labels.selected
            if not is_rest.any():
                logger.info(f'Every video was selected, so samples.{name} takes them all.')
            return Members(self._where(is_rest if is_rest.any() else is_usable), None)
        is_kept = (labels.labels >= 0) & (labels.selected | (samples.keep == 'all'))
        return Members(self._where(is_kept), labels.take(is_kept))

    def _source(self, joins: np.ndarray) -> Members:
        source = self._stage.domains.source
        segments = source.segments + self._where(joins)
        numbers = np.array([*(source.labels or ()), *self._stage.given.labels[joins]], int)
        return Members(segments, Labels.of(keys_of(segments), numbers, 'source'))

    def _where(self, mask: np.ndarray) -> list[Segment]:
        return [self._target[index] for index in np.flatnonzero(mask)]


def label_sources(stage: Stage) -> list[str]:
    """The earlier stages and the files that it takes pseudo-labels from."""
    return sorted({s.labels_from for s in stage.settings.samples.values() if s.labels_from})


def read_label_file(path: Path, segments: Sequence[Segment], classes: Sequence[str]) -> Labels:
    """A list of pseudo-labels. ``confidence`` and ``selected`` are 1 unless it has them."""
    if not path.is_file():
        raise InputError(f'labels_from is {path.absolute()}, which is missing.')
    rows = []
    for segment, found in zip(segments, look_up(path, segments, classes), strict=True):
        label, cells = found or (NO_LABEL, {})
        origin = f'{path}, at {segment.name}'
        confidence = read_number(cells.get('confidence') or '1', origin)
        rows.append(
            (label, confidence, label >= 0 and read_flag(cells.get('selected') or '1', origin))
        )
    labels, confidences, selected = map(np.array, zip(*rows, strict=True))
    return Labels(keys_of(segments), labels, confidences, selected, np.full(len(rows), path.name))
