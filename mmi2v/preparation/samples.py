"""What every data set's reader returns."""

from pathlib import Path
from typing import NamedTuple

SPLITS = ('train', 'test', 'unused')


class FrameRun(NamedTuple):
    """A run of frames in a folder. ``offset`` counts from 0."""

    offset: int
    frames: int


class Sample(NamedTuple):
    """An image, a video, or a segment of a folder of frames."""

    path: Path
    label: str
    split: str = 'train'  # all images are for training
    segment: FrameRun | None = None
