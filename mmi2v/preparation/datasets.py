"""Each data set's archives, and how to read the samples of some of its classes from them."""

from collections.abc import Callable, Collection
from functools import partial
from pathlib import Path
from typing import NamedTuple

from . import archives
from .epic_kitchens import read_kitchen
from .folders import IMAGE_SUFFIXES, class_folders, is_media
from .problems import map_all
from .samples import Sample
from .split_files import read_hmdb_list, read_stanford_list, read_ucf_list
from .tasks import KITCHENS


class Dataset(NamedTuple):
    archives: tuple[archives.Archive, ...]
    read: Callable[..., list[Sample]]  # takes each archive's folder, then the classes


def read_ucf101(videos: Path, splits: Path, classes: Collection[str]) -> list[Sample]:
    folders = class_folders(videos, classes)
    return [
        Sample(folders[label] / name, label, split)
        for split in ('train', 'test')
        for label, name in read_ucf_list(splits / f'{split}list01.txt')
        if label in folders
    ]


def read_hmdb51(videos: Path, splits: Path, classes: Collection[str]) -> list[Sample]:
    folders = class_folders(videos, classes)
    lists = map_all(read_hmdb_list, (splits / f'{label}_test_split1.txt' for label in classes))
    return [
        Sample(folders[label] / name, label, split)
        for label, rows in zip(classes, lists, strict=True)
        for name, split in rows
    ]


def read_stanford40(images: Path, splits: Path, classes: Collection[str]) -> list[Sample]:
    """The benchmarks train on both of Stanford40's own splits."""
    files = {
        splits / f'{label}_{split}.txt': label for label in classes for split in ('train', 'test')
    }
    return [
        Sample(images / name, label)
        for label, names in zip(files.values(), map_all(read_stanford_list, files), strict=True)
        for name in names
    ]


def read_image_folders(images: Path, classes: Collection[str]) -> list[Sample]:
    return [
        Sample(path, label)
        for label, folder in class_folders(images, classes).items()
        for path in sorted(folder.iterdir())
        if is_media(path.name, IMAGE_SUFFIXES)
    ]


DATASETS = {
    'ucf101': Dataset((archives.UCF_VIDEOS, archives.UCF_SPLITS), read_ucf101),
    'hmdb51': Dataset((archives.HMDB_VIDEOS, archives.HMDB_SPLITS), read_hmdb51),
    'stanford40': Dataset((archives.STANFORD_IMAGES, archives.STANFORD_SPLITS), read_stanford40),
    'hii': Dataset((archives.HII_IMAGES,), read_image_folders),
    'bu101': Dataset((archives.BU_IMAGES,), read_image_folders),
    **{
        f'epic_{kitchen}': Dataset(
            (archives.EPIC_FRAMES, archives.EPIC_SPLITS), partial(read_kitchen, kitchen.upper())
        )
        for kitchen in KITCHENS
    },
}
