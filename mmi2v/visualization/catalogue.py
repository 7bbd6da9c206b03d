"""The file in which a run leaves all that its review page shows."""

import json
import zipfile
from collections.abc import Sequence
from dataclasses import dataclass, fields
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ..errors import InputError
from ..fileio.atomic import FORMAT_VERSION, atomic_write, require_known_format
from ..fileio.label_file import GivenLabel, as_spans, label_text
from ..fileio.store import digest_of
from ..predictions import COLUMNS, Prediction
from ..structures.segment import Segment
from .track import Band, Track

CATALOGUE = '.catalogue.npz'

_SCENE_SECONDS = 15
_SEGMENT_DEFAULTS = {field.name: field.default for field in fields(Segment)}


class Doubt(NamedTuple):
    """A person's label that the run found unlikely, the likely one, and the odds for that."""

    label: str
    rival: str
    odds: float


@dataclass(frozen=True, eq=False)
class Entry:
    """A video, a window of a recording, or an example from the source.

    Attributes:
        row: What the model makes of it, whatever a person has said. An example has its class.
        track: The model's timeline, if it is a recording.
    """

    segment: Segment
    row: Prediction
    track: Track | None = None
    doubt: Doubt | None = None

    @cached_property
    def key(self) -> str:
        """Names it in links, and never names another video after the run has changed."""
        return digest_of([self.segment.name, self.segment.digest])[:16]

    def corrected_track(self, given_rows: Sequence[GivenLabel], classes: Sequence[str]) -> Track:
        """A recording's timeline, with the times that a person has labelled."""
        assert self.track
        digests = {self.segment.digest, file_of(self.segment)}
        spans = as_spans([row for row in given_rows if row.digest in digests], classes)
        return self.track.under(
            Band(start, end, label_text(number, classes), 1.0, is_given=True)
            for start, end, number in chain(*spans.values())
        )


@dataclass(frozen=True, eq=False)
class Catalogue:
    """A finished run.

    Attributes:
        videos: One for each row of ``predictions.csv``.
        parts: What else a person may label for training, such as the windows of recordings.
        examples: A sample of the source.
        features: A row of length 1 or 0 for each of the videos, the parts and the examples.
        suggested: Positions among the ``entries``, in the order of ``to_label.csv``.
        cache_dir: The run's own cache, if it had one.
    """

    classes: list[str]
    videos: list[Entry]
    parts: list[Entry]
    examples: list[Entry]
    features: np.ndarray
    suggested: list[int]
    is_calibrated: bool
    cache_dir: str | None = None

    @cached_property
    def entries(self) -> list[Entry]:
        """All that a person may label."""
        return self.videos + self.parts

    @cached_property
    def by_key(self) -> dict[str, Entry]:
        return {entry.key: entry for entry in self.entries}

    def most_like(self, entry: Entry, count: int) -> list[Entry]:
        """The nearest clips and windows, of which none is a copy or a moment of another."""
        found = [entry]
        for at in self._by_likeness(entry, slice(len(self.entries))):
            other = self.entries[at]
            is_clip = other.segment.is_readable and not other.track
            if is_clip and not any(_is_same_scene(other.segment, it.segment) for it in found):
                found.append(other)
                if len(found) > count:
                    break
        return found[1:]

    def examples_like(self, entry: Entry, count: int) -> list[int]:
        """The positions of the nearest ``examples``."""
        return self._by_likeness(entry, slice(len(self.entries), None))[:count]

    def _by_likeness(self, entry: Entry, rows: slice) -> list[int]:
        likeness = np.einsum('nd,d', self.features[rows], self.features[self.entries.index(entry)])
        return np.argsort(-likeness, kind='stable').tolist()


def file_of(segment: Segment) -> str:
    """The digest of the file that a segment is, or is cut from."""
    return segment.file_digest or segment.digest


def write_catalogue(folder: Path, catalogue: Catalogue) -> None:
    content = {field.name: getattr(catalogue, field.name) for field in fields(catalogue)}
    features = content.pop('features').astype(np.float16)
    for group in ('videos', 'parts', 'examples'):
        content[group] = list(map(_as_plain, content[group]))
    text = np.frombuffer(json.dumps(content, default=str).encode(), np.uint8)
    with atomic_write(folder / CATALOGUE) as file:
        np.savez(file, format_version=FORMAT_VERSION, content=text, features=features)


def read_catalogue(folder: Path) -> Catalogue:
    path = folder / CATALOGUE
    try:
        with np.load(path) as file:
            require_known_format(int(file['format_version']), path)
            content = json.loads(file['content'].tobytes())
            features = file['features'].astype(np.float32)
        for group in ('videos', 'parts', 'examples'):
            content[group] = [_from_plain(*plain) for plain in content[group]]
        return Catalogue(features=features, **content)
    except InputError:
        raise
    except (ValueError, TypeError, KeyError, EOFError, zipfile.BadZipFile) as error:
        raise InputError(
            f'{path} is damaged. Run `mmi2v adapt` on this folder again, which writes it anew.'
        ) from error


def _is_same_scene(first: Segment, second: Segment) -> bool:
    is_close = abs(first.first_second - second.first_second) < _SCENE_SECONDS
    return is_close and file_of(first) == file_of(second)


def _as_plain(entry: Entry) -> list:
    segment = vars(entry.segment) | dict(origin='')
    stated = {name: value for name, value in segment.items() if value != _SEGMENT_DEFAULTS[name]}
    bands = entry.track and entry.track.bands
    return [stated, entry.row[: len(COLUMNS)], bands, entry.doubt]


def _from_plain(segment: dict, row: list, bands: list | None, doubt: list | None) -> Entry:
    track = Track(bands[0][0], bands[-1][1], [Band(*band) for band in bands]) if bands else None
    placed = Segment(path=Path(segment.pop('path')), **segment)
    return Entry(placed, Prediction(*row), track, Doubt(*doubt) if doubt else None)
