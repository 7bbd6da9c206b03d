"""From the paths that a user gives to rows of predictions, for any model."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from ..errors import InputError
from ..fileio.domains import examine_domain, list_unlabelled
from ..fileio.label_file import GivenLabel, as_table
from ..fileio.store import FrameStore
from ..fileio.tapping import FrameTaker
from ..fileio.windows import WindowSettings
from ..predictions import Prediction, to_predictions
from ..structures.segment import Segment

PathLike = str | os.PathLike
EncodingAhead = Callable[[], AbstractContextManager[FrameTaker | None]]

VIDEOS_AT_ONCE = 256


@dataclass(frozen=True)
class Labeller:
    """A model, with all that it takes to label files.

    Attributes:
        score: Gives readable segments their ``(N, C)`` class probabilities, and ``(N,)`` of none.
        encoding_ahead: Offers to take the frames of files while they are examined.
        given: A person's labels, which stand in place of the model's.
    """

    classes: Sequence[str]
    store: FrameStore
    windows: WindowSettings | None
    score: Callable[[Sequence[Segment]], tuple[np.ndarray, np.ndarray]]
    encoding_ahead: EncodingAhead = nullcontext
    given: Sequence[GivenLabel] = ()

    def rows(self, listed: Sequence[Segment]) -> Iterator[Prediction]:
        """In order, and as they are ready."""
        store = replace(self.store, keeps_frames=False)
        for start in range(0, len(listed), VIDEOS_AT_ONCE):
            part = list(listed[start : start + VIDEOS_AT_ONCE])
            with self.encoding_ahead() as taker:
                domain = examine_domain(part, store, 'the videos', self.windows, taker)
            given = as_table(self.given, domain.everything + domain.windows, self.classes)
            outputs = np.empty((0, len(self.classes))), np.empty(0)
            if domain.segments:
                outputs = self.score(domain.segments)
            yield from to_predictions(domain, *outputs, self.classes, given, self.given)


def list_videos_to_label(videos: PathLike | Iterable[PathLike]) -> list[Segment]:
    """With several paths, a row's name includes its folder."""
    paths = [videos] if isinstance(videos, PathLike) else list(videos)
    listed = []
    for path in map(Path, paths):
        if not path.exists():
            raise InputError(f'{path.absolute()} is missing.')
        found = list_unlabelled(path)
        if len(paths) > 1 and path.is_dir():
            found = [replace(segment, name=str(path / segment.name)) for segment in found]
        listed += found
    return listed
