"""A run's catalogue as it looks with a person's latest labels laid over it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

from ..errors import InputError, suggest
from ..fileio.items import normalise, untimed_name
from ..fileio.label_file import GivenLabel, as_table, label_text
from ..fileio.labels import NONE
from ..predictions import Prediction, as_given
from ..timelines.formats import Event
from ..visualization.catalogue import Catalogue, Entry
from ..visualization.overview import Overview, outcome_of
from ..visualization.text import printable
from ..visualization.track import Band, Track

LEFT_OUT = ''  # the label of a video that a person has taken out of training


@dataclass(frozen=True, eq=False)
class Verdicts:
    """One consistent view of a work folder.

    Attributes:
        classes: The run's, and then those that a person has added since.
        given_rows: The rows of ``labels.csv``.
        earlier: What the run before this one said, by an entry's key, if the page saw that run.
        settled: Labels in doubt that a person has stood by, by their videos' digests.
    """

    catalogue: Catalogue
    classes: list[str]
    given_rows: list[GivenLabel]
    earlier: Mapping[str, str | None] = field(default_factory=dict)
    settled: Mapping[str, str] = field(default_factory=dict)

    def label_of(self, entry: Entry) -> str | None:
        """A person's label for all of it: a class, ``none`` or ``LEFT_OUT``."""
        return self._labels.get(entry.segment.digest)

    def row_of(self, entry: Entry) -> Prediction:
        label = self.label_of(entry)
        return as_given(entry.row, label) if label else entry.row

    def track_of(self, entry: Entry) -> Track:
        return entry.corrected_track(self.given_rows, self.classes)

    def is_doubted(self, entry: Entry) -> bool:
        label = self.label_of(entry)
        is_settled = self.settled.get(entry.segment.digest) == label
        return entry.doubt is not None and entry.doubt.label == label and not is_settled

    def changed_from(self, entry: Entry) -> str | None:
        """The model's earlier label, if the last run changed it and no person has set it."""
        earlier = self.earlier.get(entry.key)
        is_same = self.label_of(entry) or earlier == outcome_of(entry.row)
        return None if is_same else earlier

    def rows(self) -> list[Prediction]:
        """What ``predictions.csv`` would hold with these labels and the present model."""
        return list(map(self.row_of, self.catalogue.videos))

    def events(self) -> list[Event]:
        """The same for ``segments.csv``."""
        return [
            Event(untimed_name(entry.segment.name), *band[:3], band.confidence or 0)
            for entry in self.catalogue.videos
            for band in self._bands_of(entry)
            if band.label != NONE and band.end > band.start
        ]

    def overview(self) -> Overview:
        return Overview.of(self.rows(), self.classes, self.catalogue.is_calibrated)

    def spelled(self, typed: str) -> str:
        """The class, or ``none``, that a person's text names or is the start of."""
        if typed == LEFT_OUT:
            return typed
        names = {printable(name).casefold(): name for name in (NONE, *self.classes)}
        key = normalise(typed).casefold()
        starting = [name for folded, name in names.items() if key and folded.startswith(key)]
        if key not in names and len(starting) != 1:
            advice = suggest(typed, starting or self.classes)
            raise InputError(f'{typed!r} is not a class. {advice} A new class must be added first.')
        return names.get(key) or starting[0]

    def _bands_of(self, entry: Entry) -> list[Band]:
        if entry.track:
            return self.track_of(entry).bands
        row = self.row_of(entry)
        start = entry.segment.first_second
        end = start + entry.segment.seconds
        return [Band(round(start, 3), round(end, 3), row.label or NONE, row.confidence)]

    @cached_property
    def _labels(self) -> dict[str, str]:
        segments = [entry.segment for entry in self.catalogue.entries]
        table = as_table(self.given_rows, segments, self.classes)
        texts = (label_text(number, self.classes) for number in table.labels.tolist())
        return dict(zip(table.keys.tolist(), texts, strict=True))
