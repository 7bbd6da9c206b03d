"""One photo or video of a data set, before anything has been decoded."""

import re
import unicodedata
from dataclasses import dataclass
from pathlib import Path

IMAGE_SUFFIXES = frozenset(
    {'.jpg', '.jpeg', '.jpe', '.jfif', '.png', '.webp', '.bmp', '.tif', '.tiff', '.avif', '.ppm'}
    | {'.heic', '.heif'}  # can't be decoded, but must be named as such and not passed over
)
VIDEO_SUFFIXES = frozenset(
    {'.mp4', '.m4v', '.mov', '.avi', '.mkv', '.webm', '.mpg', '.mpeg', '.wmv', '.asf', '.flv'}
    | {'.ts', '.mts', '.m2ts', '.3gp', '.3g2', '.ogv', '.vob', '.mxf', '.dv', '.h264', '.gif'}
)
MEDIA_SUFFIXES = IMAGE_SUFFIXES | VIDEO_SUFFIXES
_CLUTTER = frozenset(
    {'thumbs.db', 'desktop.ini', '$recycle.bin', 'system volume information'}
    | {'__macosx', '@eadir', 'lost+found'}
)
_UNPRINTABLE = re.compile('[\x00-\x1f\udc80-\udcff]')


@dataclass(frozen=True)
class Item:
    """A file, or a run of raw frames in a folder.

    Attributes:
        name: What results call it: its path inside the folder, or as the list gives it.
        origin: The folder, or the list and line, that it comes from.
        offset: The position of its first frame among a folder's frames.
        frames: How many of a folder's frames it takes. ``None`` takes the rest.
    """

    name: str
    path: Path
    origin: str
    label: str | None = None
    offset: int = 0
    frames: int | None = None

    def unlabelled(self) -> 'Item':
        return Item(self.name, self.path, self.origin, None, self.offset, self.frames)


def normalise(text: str) -> str:
    """One spelling for text that macOS and Windows encode differently."""
    return unicodedata.normalize('NFC', text.strip())


def printable(name: str) -> str:
    """A name that survives a text file: control codes and bytes that aren't UTF-8 become %XX."""
    return _UNPRINTABLE.sub(lambda match: f'%{ord(match[0]) & 0xFF:02X}', name)


def is_clutter(name: str) -> bool:
    """Whether an operating system or an archiver left this file or folder behind."""
    return name.startswith('.') or name.lower() in _CLUTTER
