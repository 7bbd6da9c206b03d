"""Finds the photos and videos under a folder."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from ..errors import InputError
from ..log import logger
from ..structures.segment import Segment
from .items import IMAGE_SUFFIXES, VIDEO_SUFFIXES, is_clutter, normalise, printable

# mmaction's and Epic-Kitchens' frame names. A camera's IMG_0001.JPG doesn't match.
_FRAME_NAME = re.compile(r'(img|frame|flow_[xy]|[xy])_\d{5,}\.\w+')


def class_folders(folder: Path) -> list[str]:
    children = (child for child in os.scandir(folder) if child.is_dir())
    return sorted(printable(child.name) for child in children if not is_clutter(child.name))


def is_class_tree(folder: Path) -> bool:
    """Whether a folder looks like a source: sub-folders, and not ones that are each a video."""
    for parts, images, videos, _ in _walk(folder):
        if images or videos:
            is_one_video = len(parts) == 1 and not videos and _are_frames(images)
            return bool(parts) and not is_one_video and len(class_folders(folder)) > 1
    return False


def list_class_folders(folder: Path) -> list[Segment]:
    """Photos, videos and raw-frame folders, labelled by the class folder that holds them."""
    items, passed_over = [], []
    for parts, images, videos, others in _walk(folder):
        if not parts and (images or videos):
            raise InputError(
                f'{folder / (images + videos)[0]} is in no class folder. A labelled folder holds '
                'one folder per class, or give a list of "path,label" rows in its place.'
            )
        is_raw = len(parts) > 1 and _are_frames(images)
        names = [parts] if is_raw else [(*parts, name) for name in images]
        names += [(*parts, name) for name in videos]
        items += [_item(folder, name, normalise(printable(parts[0]))) for name in sorted(names)]
        passed_over += others if parts else []
    _mention(folder, passed_over)
    return items


def list_videos(folder: Path) -> list[Segment]:
    """Videos at any depth. A sub-folder of numbered images is one video's raw frames."""
    items, passed_over = [], []
    for parts, images, videos, others in _walk(folder):
        if parts and images and not videos and _are_numbered(images):
            items.append(_item(folder, parts))
        else:
            passed_over += images
        items += [_item(folder, (*parts, name)) for name in videos]
        passed_over += others
    _mention(folder, passed_over)
    return items


def _are_frames(images: list[str]) -> bool:
    return bool(images) and all(map(_FRAME_NAME.fullmatch, images))


def _are_numbered(images: list[str]) -> bool:
    stems = {re.sub(r'\d+\.\w+$', '', name) for name in images}
    return len(stems) == 1 < len(images) or _are_frames(images)


def _item(folder: Path, parts: tuple[str, ...], label: str | None = None) -> Segment:
    name = '/'.join(parts)
    return Segment(printable(name), folder.absolute() / name, str(folder), label)


def _walk(
    folder: Path, parts: tuple[str, ...] = (), above: frozenset[Path] = frozenset()
) -> Iterator[tuple[tuple[str, ...], list[str], list[str], list[str]]]:
    """Each folder's place, images, videos and other files. Links are followed, but not loops."""
    if (real := folder.resolve()) in above:
        return
    images, videos, others, folders = [], [], [], []
    for entry in sorted(os.scandir(folder), key=lambda entry: entry.name):
        suffix = os.path.splitext(entry.name)[1].lower()
        if is_clutter(entry.name):
            continue
        if entry.is_dir():
            folders.append(entry.name)
        elif suffix in IMAGE_SUFFIXES:
            images.append(entry.name)
        elif suffix in VIDEO_SUFFIXES:
            videos.append(entry.name)
        else:
            others.append(entry.name)
    yield parts, images, videos, others
    for name in folders:
        yield from _walk(folder / name, (*parts, name), above | {real})


def _mention(folder: Path, passed_over: list[str]) -> None:
    if passed_over:
        logger.info(
            f'{folder}: passed over {len(passed_over)} other files, such as {passed_over[0]!r}'
        )
