"""What the names of files say: which are media, which are clutter, and how to show them."""

import re
import unicodedata

IMAGE_SUFFIXES = frozenset(
    {'.jpg', '.jpeg', '.jpe', '.jfif', '.png', '.webp', '.bmp', '.tif', '.tiff', '.avif', '.ppm'}
    | {'.heic', '.heif', '.hif'}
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
TIMES_IN_NAME = re.compile(r'@(?P<start>[\d.]+)-(?P<end>[\d.]*)s$')
_UNPRINTABLE = re.compile('[\x00-\x1f\udc80-\udcff]')


def normalise(text: str) -> str:
    """One spelling for text that macOS and Windows encode differently."""
    return unicodedata.normalize('NFC', text.replace('\xa0', ' ').strip())


def printable(name: str) -> str:
    """A name that survives a text file: control codes and bytes that aren't UTF-8 become %XX."""
    return _UNPRINTABLE.sub(lambda match: f'%{ord(match[0]) & 0xFF:02X}', name)


def timed_name(name: str, start: float, end: float | None) -> str:
    """What results call a stretch of a video: ``a.mp4@1.5-4s``."""
    return f'{name}@{round(start, 3):.10g}-{"" if end is None else f"{round(end, 3):.10g}"}s'


def untimed_name(name: str) -> str:
    """The name of the file that a stretch is cut from."""
    return re.sub(r'@\d+\+\d*$', '', TIMES_IN_NAME.sub('', name))


def is_clutter(name: str) -> bool:
    """Whether an operating system or an archiver left this file or folder behind."""
    return name.startswith('.') or name.lower() in _CLUTTER
