"""The unit that every run works on."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

Kind = Literal['image', 'video', 'raw']


@dataclass(frozen=True)
class Segment:
    """A stretch of one file or folder of frames: a whole clip, a photo, or a part of a recording.

    A folder or a list gives the first group of attributes. Examining the file adds the second.

    Attributes:
        name: What results call it: its path inside the folder, or as the list gives it.
        origin: The folder, or the list and line, that it comes from.
        offset: The position of its first frame in the file.
        frames: How many frames it asks for. ``None`` takes the rest.
        start: Where it starts, in seconds of a video's clock, in place of ``offset``.
        end: Where it ends, in place of ``frames``.

        digest: Names its content, so copies share cache entries and changed files never do.
        length: How many of its frames really decode. With none, ``note`` says why.
        seconds: How long those frames last. Photos and raw frames have no clock, and give 0.
        first_second: When the first of them starts, if it is cut from a video.
        file_digest: The digest of the whole video, if it is cut from one.
        is_window: Whether it is one of the overlapping parts that a recording is cut into.
    """

    name: str
    path: Path
    origin: str = ''
    label: str | None = None
    offset: int = 0
    frames: int | None = None
    start: float | None = None
    end: float | None = None

    kind: Kind = 'video'
    digest: str = ''
    length: int = 0
    note: str = ''
    seconds: float = 0
    first_second: float = 0
    file_digest: str = ''
    is_window: bool = False

    @property
    def is_readable(self) -> bool:
        return self.length > 0

    @property
    def is_timed(self) -> bool:
        return self.start is not None or self.end is not None

    def unlabelled(self) -> Segment:
        return replace(self, label=None)
