"""Looking through folders without listing the millions of frames that some of them hold."""

import os
import re
from collections.abc import Collection, Iterator
from contextlib import suppress
from pathlib import Path

from ..errors import InputError, suggest
from .problems import listing

IMAGE_SUFFIXES = ('.jpg', '.jpeg', '.png', '.bmp', '.gif', '.webp', '.tif', '.tiff')
VIDEO_SUFFIXES = ('.avi',)
# A folder with this many media files is one of media, and the rest of it isn't worth reading.
MEDIA_GLANCE = 32


def is_media(name: str, suffixes: tuple[str, ...]) -> bool:
    return name.lower().endswith(suffixes) and not name.startswith('.')


def glance(folder: Path, whole: bool = False) -> Iterator[os.DirEntry[str]]:
    """The folder's visible entries, cut short in a folder of media unless ``whole``."""
    media = 0
    # Shared disks hold other people's folders, and lost+found.
    with suppress(PermissionError), os.scandir(folder) as entries:
        for entry in entries:
            if not entry.name.startswith(('.', '__MACOSX')):
                yield entry
            media += is_media(entry.name, IMAGE_SUFFIXES + VIDEO_SUFFIXES)
            if media == MEDIA_GLANCE and not whole:
                return


def survey(root: Path, depth: int) -> dict[Path, set[str]]:
    """The names in ``root`` and in each folder down to ``depth`` below it, shallowest first."""
    names: dict[Path, set[str]] = {}
    level = [root]
    for _ in range(depth + 1):
        below = []
        for folder in level:
            entries = list(glance(folder, whole=folder == root))
            names[folder] = {entry.name for entry in entries}
            below += [Path(entry) for entry in entries if _is_folder(entry)]
        level = sorted(below)
    return names


def _is_folder(entry: os.DirEntry[str]) -> bool:
    # os.path.isdir follows links too, but doesn't raise on one that loops or is forbidden.
    return os.path.isdir(entry) if entry.is_symlink() else entry.is_dir()


def spelling(name: str) -> str:
    """What is left of a class's name without case and punctuation."""
    return re.sub(r'[\W_]', '', name.casefold())


def holds_media(folder: Path, suffixes: tuple[str, ...]) -> bool:
    return os.path.isdir(folder) and any(is_media(e.name, suffixes) for e in glance(folder))


def class_folders(root: Path, classes: Collection[str]) -> dict[str, Path]:
    """Each class's folder in ``root``, however its case and punctuation differ."""
    names = sorted(entry.name for entry in glance(root, whole=True) if _is_folder(entry))
    found = {}
    missing = []
    for wanted in classes:
        matches = [name for name in names if spelling(name) == spelling(wanted)]
        if len(matches) > 1:
            raise InputError(f'{root} has several folders for {wanted}: {matches}. Keep one.')
        if matches:
            found[wanted] = root / matches[0]
        else:
            missing.append(wanted)
    if missing:
        spare = [name for name in names if root / name not in found.values()]
        lines = [f'{name}. {suggest(name, spare)}' if spare else name for name in missing]
        raise InputError(
            f'{root} lacks the folders of these classes. Unpack them, or correct their spelling '
            f'in mmi2v/preparation/tasks.py:{listing(lines)}'
        )
    return found
