"""Finds the photos and videos under a folder."""

import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path

from ..errors import InputError
from ..log import logger
from ..structures.segment import Segment
from .items import IMAGE_SUFFIXES, VIDEO_SUFFIXES, is_clutter, normalise, printable

# mmaction's and Epic-Kitchens' frame names.
_FRAME_NAME = re.compile(r'(img|frame|flow_[xy]|[xy])_\d{5,}\.\w+')
_CAMERA_NAME = re.compile(r'(IMG[_PE]|_MG_|DSC[\dFN_]|_DSC|P\d{3}|PICT|CIMG|GOPR|DJI_|SAM_)\d{4}\.')
_DATE = re.compile(r'(?<!\d)(19|20)\d\d-?(0[1-9]|1[0-2])-?([0-2]\d|3[01])')
_LAST_NUMBER = re.compile(r'(\d+)\.\w+$')


@dataclass(frozen=True)
class _Contents:
    """The files of one folder, whose place below the top is ``parts``."""

    parts: tuple[str, ...]
    images: list[str] = field(default_factory=list)
    videos: list[str] = field(default_factory=list)
    others: list[str] = field(default_factory=list)


def class_folders(folder: Path, leave_out: Sequence[Path] = ()) -> list[str]:
    """The sub-folders, but for those ``leave_out`` and those that hold nothing else."""
    inside = _inside(folder, leave_out)
    names = []
    for child in os.scandir(folder):
        if child.is_dir() and not is_clutter(child.name):
            real = Path(child).resolve()
            holds_one = any(path.is_relative_to(real) for path in inside)
            if not holds_one or any(found.images or found.videos for found in _walk(real, inside)):
                names.append(printable(child.name))
    return sorted(names)


def is_class_tree(folder: Path) -> bool:
    """Whether a folder looks like a source: sub-folders, and not ones that are each a video."""
    for found in _walk(folder):
        if found.images or found.videos:
            is_one_video = len(found.parts) == 1 and not found.videos and _are_frames(found.images)
            return bool(found.parts) and not is_one_video and len(class_folders(folder)) > 1
    return False


def list_class_folders(folder: Path, leave_out: Sequence[Path] = ()) -> list[Segment]:
    """Photos, videos and raw-frame folders, labelled by the class folder that holds them."""
    inside = _inside(folder, leave_out)
    for path in inside:
        logger.info(f'{path} lies inside the source, and is left out of it.')
    items: list[Segment] = []
    passed_over: list[tuple[str, ...]] = []
    for found in _walk(folder, inside):
        parts = found.parts
        if not parts and (media := found.images + found.videos):
            raise InputError(
                f'{folder / media[0]} is in no class folder. A labelled folder holds one folder '
                'per class, or give a list of "path,label" rows in its place.'
            )
        is_raw = len(parts) > 1 and _are_frames(found.images)
        names = [parts] if is_raw else [(*parts, name) for name in found.images]
        names += [(*parts, name) for name in found.videos]
        items += [_item(folder, name, _label(parts)) for name in sorted(names)]
        passed_over += [(*parts, name) for name in found.others if parts]
    # An empty folder gives a class its name alone. One of unknown files was meant to give more.
    labels = {item.label for item in items}
    if stray := next((parts for parts in passed_over if _label(parts) not in labels), None):
        raise InputError(
            f'{folder / stray[0]} has files such as {stray[-1]!r}, but no photo or video of a '
            'known type. Add examples, empty it, or move it out of the source.'
        )
    _mention(folder, [parts[-1] for parts in passed_over])
    return items


def list_videos(folder: Path) -> list[Segment]:
    """Videos at any depth. A sub-folder of numbered images is one video's raw frames."""
    items = []
    passed_over = []
    for found in _walk(folder):
        if found.parts and not found.videos and _are_numbered(found.images):
            items.append(_item(folder, found.parts))
        else:
            passed_over += found.images
        items += [_item(folder, (*found.parts, name)) for name in found.videos]
        passed_over += found.others
    _mention(folder, passed_over)
    return items


def _are_frames(images: list[str]) -> bool:
    return bool(images) and all(map(_FRAME_NAME.fullmatch, images)) and not _are_photos(images)


def _are_numbered(images: list[str]) -> bool:
    stems = {_LAST_NUMBER.sub('', name) for name in images}
    return (len(stems) == 1 < len(images) and not _are_photos(images)) or _are_frames(images)


def _are_photos(images: list[str]) -> bool:
    """Whether numbered images are called as a camera or a phone calls its photos."""
    digits = [number[1] for name in images if (number := _LAST_NUMBER.search(name))]
    if all(map(_DATE.match, digits)) or all(map(_CAMERA_NAME.match, images)):
        return True
    # Extracted frames may have such names too, but then they are evenly spaced.
    steps = {later - earlier for earlier, later in pairwise(sorted(map(int, digits)))}
    is_even = len(steps) == 1 and (len(digits) > 2 or steps == {1})
    is_camera_like = all(_DATE.search(name) or _CAMERA_NAME.match(name.upper()) for name in images)
    return is_camera_like and not is_even


def _label(parts: tuple[str, ...]) -> str:
    return normalise(printable(parts[0]))


def _item(folder: Path, parts: tuple[str, ...], label: str | None = None) -> Segment:
    name = '/'.join(parts)
    return Segment(printable(name), folder.absolute() / name, str(folder), label)


def _inside(folder: Path, paths: Sequence[Path]) -> frozenset[Path]:
    """The real places of those folders that lie below ``folder``, or that it links to."""
    top = folder.resolve()
    linked = {Path(child).resolve() for child in os.scandir(folder) if child.is_symlink()}
    places = {path.resolve() for path in paths if path.is_dir()}
    return frozenset(place for place in places if top in place.parents or place in linked)


def _walk(
    folder: Path, avoid: frozenset[Path] = frozenset(), parts: tuple[str, ...] = ()
) -> Iterator[_Contents]:
    """Each folder's files. Links are followed, but not loops."""
    if (real := folder.resolve()) in avoid:
        return
    found = _Contents(parts)
    folders = []
    for entry in sorted(os.scandir(folder), key=lambda entry: entry.name):
        suffix = os.path.splitext(entry.name)[1].lower()
        if is_clutter(entry.name):
            continue
        if entry.is_dir():
            folders.append(entry.name)
        elif suffix in IMAGE_SUFFIXES:
            found.images.append(entry.name)
        elif suffix in VIDEO_SUFFIXES:
            found.videos.append(entry.name)
        else:
            found.others.append(entry.name)
    yield found
    for name in folders:
        yield from _walk(folder / name, avoid | {real}, (*parts, name))


def _mention(folder: Path, passed_over: list[str]) -> None:
    if passed_over:
        logger.info(
            f'{folder}: passed over {len(passed_over)} other files, such as {passed_over[0]!r}'
        )
