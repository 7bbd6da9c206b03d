"""Each video's timeline, from the scores of its clips and windows and from a person's labels."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from ..fileio.domains import Domain
from ..fileio.items import untimed_name
from ..fileio.windows import Recording
from ..structures.segment import Segment
from ..structures.tables import NONE_LABEL
from .formats import Event
from .joining import Stretch, join_windows
from .scoring import Span

_OTHERS_TO_NAME = 5


@dataclass(frozen=True)
class Timeline:
    """A readable video, and stretches that cover it. The last column of chances is "none"."""

    video: Segment
    stretches: list[Stretch]

    @property
    def labelled(self) -> list[Stretch]:
        return [part for part in self.stretches if part.column < len(part.chances) - 1]

    def columns_by_time(self) -> list[int]:
        """Its classes, from the one that fills most time to the one that fills least."""
        seconds: dict[int, float] = defaultdict(float)
        for part in self.labelled:
            seconds[part.column] += part.end - part.start
        return sorted(seconds, key=lambda column: -seconds[column])

    def chances(self) -> np.ndarray:
        """The chances of the video as a whole: the mean over the time of its foremost class."""
        if len(self.stretches) == 1:
            return self.stretches[0].chances
        foremost = self.columns_by_time()[:1] or [self.stretches[0].column]
        parts = [part for part in self.stretches if part.column in foremost]
        seconds = [part.end - part.start for part in parts]
        return np.average([part.chances for part in parts], 0, seconds).astype(np.float32)

    def note(self, classes: Sequence[str]) -> str:
        """The video's own note, and the other classes that it shows."""
        others = [classes[column] for column in self.columns_by_time()[1:]]
        more = len(others) - _OTHERS_TO_NAME
        named = ', '.join(others[:_OTHERS_TO_NAME]) + f' and {more} more' * (more > 0)
        return '; '.join(filter(None, [self.video.note, named and f'also shows {named}']))

    def events(self, classes: Sequence[str]) -> list[Event]:
        """Photos and raw frames have no clock, and so no events."""
        path = untimed_name(self.video.name)
        return [
            Event(
                path,
                round(part.start, 3),
                round(part.end, 3),
                classes[part.column],
                round(float(part.chances[part.column]), 4),
            )
            for part in self.labelled
            if part.end > part.start
        ]


def build_timelines(
    domain: Domain,
    scores: np.ndarray,
    none: np.ndarray,
    given: Mapping[str, Sequence[Span]] | None = None,
) -> list[Timeline]:
    """A timeline for each readable video.

    Args:
        scores: ``(N, C)`` for the domain's segments, and ``none`` is ``(N,)``.
        given: A person's spans by the digest of their video. They are kept exactly.
    """
    rows = iter(np.column_stack([scores, none]).astype(np.float32))
    nothing = np.eye(1, scores.shape[1] + 1, scores.shape[1], np.float32)[0]
    timelines = []
    for video in domain.videos:
        if recording := domain.recordings.get(video):
            chances = [next(rows) if part.is_readable else nothing for part in recording.windows]
            stretches = _of_recording(recording, np.array(chances))
        else:
            row = next(rows)
            end = video.first_second + video.seconds
            stretches = [Stretch(video.first_second, end, int(row.argmax()), row)]
        for digest in dict.fromkeys([video.file_digest, video.digest]) if video.seconds else ():
            for span in (given or {}).get(digest, ()):
                stretches = _overwritten(stretches, span)
        timelines.append(Timeline(video, stretches))
    return timelines


def _of_recording(recording: Recording, chances: np.ndarray) -> list[Stretch]:
    starts = np.array([window.start for window in recording.windows])
    ends = np.array([window.end for window in recording.windows])
    return join_windows(starts, ends, chances, recording.cuts)


def _overwritten(stretches: list[Stretch], given: Span) -> list[Stretch]:
    start = max(given[0], stretches[0].start)
    end = min(given[1], stretches[-1].end)
    if end <= start:
        return stretches
    width = len(stretches[0].chances)
    column = width - 1 if given[2] == NONE_LABEL else given[2]
    before = [part._replace(end=min(part.end, start)) for part in stretches if part.start < start]
    after = [part._replace(start=max(part.start, end)) for part in stretches if part.end > end]
    certain = np.eye(1, width, column, np.float32)[0]
    # Labels of neighbouring windows overlap, and make one stretch.
    if before and np.array_equal(before[-1].chances, certain):
        start = before.pop().start
    if after and np.array_equal(after[0].chances, certain):
        end = after.pop(0).end
    return [*before, Stretch(start, end, column, certain), *after]
