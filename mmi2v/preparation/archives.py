"""The archives: where to get each, and how to recognise it once unpacked."""

import fnmatch
import os
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from ..errors import InputError
from .epic_kitchens import frame_folders
from .folders import IMAGE_SUFFIXES, VIDEO_SUFFIXES, holds_media, is_media, spelling, survey
from .tasks import known_classes

# An archive's own folder may sit two folders below the one that the user names.
SEARCH_DEPTH = 3

# How many signs of an archive a folder shows, given the folder and the names in it.
Signs = Callable[[Path, set[str]], int]


@dataclass(frozen=True)
class Archive:
    title: str
    url: str
    folder: str
    contents: str
    signs: Signs


def _files_like(pattern: str) -> Signs:
    return lambda _folder, names: len(fnmatch.filter(names, pattern))


def _video_classes(dataset: str) -> Signs:
    # Only their case tells UCF101's Punch and Fencing from HMDB51's.
    classes = known_classes(dataset)
    return lambda folder, names: sum(
        holds_media(folder / name, VIDEO_SUFFIXES) for name in names & classes
    )


def _image_classes(dataset: str) -> Signs:
    classes = set(map(spelling, known_classes(dataset)))
    return lambda folder, names: sum(
        spelling(name) in classes and holds_media(folder / name, IMAGE_SUFFIXES) for name in names
    )


def _stanford_images(folder: Path, names: set[str]) -> int:
    if not any(is_media(name, IMAGE_SUFFIXES) for name in names):
        return 0
    # `names` holds only the first few of a folder of images.
    return sum(os.path.isfile(folder / f'{name}_001.jpg') for name in known_classes('stanford40'))


def _kitchen_videos(folder: Path, names: set[str]) -> int:
    return len(frame_folders(folder / 'rgb')) if 'rgb' in names else 0


_UCF = 'https://www.crcv.ucf.edu/data/UCF101.php'
_HMDB = 'https://serre-lab.clps.brown.edu/resource/hmdb-a-large-human-motion-database/'
_STANFORD = 'http://vision.stanford.edu/Datasets/40actions.html'
_MM_SADA = 'https://github.com/jonmun/MM-SADA_Domain_Adaptation_Splits'

UCF_VIDEOS = Archive('UCF101.rar', _UCF, 'UCF-101', '<Class>/*.avi', _video_classes('ucf101'))
UCF_SPLITS = Archive(
    'UCF101TrainTestSplits-RecognitionTask.zip',
    _UCF,
    'ucfTrainTestlist',
    'trainlist01.txt',
    _files_like('t*list01.txt'),
)
HMDB_VIDEOS = Archive(
    'hmdb51_org.rar (with the archive of each class inside it)',
    _HMDB,
    'hmdb51_org',
    '<class>/*.avi',
    _video_classes('hmdb51'),
)
HMDB_SPLITS = Archive(
    "HMDB51's test_train_splits.rar",
    _HMDB,
    'testTrainMulti_7030_splits',
    '<class>_test_split1.txt',
    _files_like('*_test_split1.txt'),
)
STANFORD_IMAGES = Archive(
    'Stanford40_JPEGImages.zip', _STANFORD, 'JPEGImages', '<action>_001.jpg', _stanford_images
)
STANFORD_SPLITS = Archive(
    'Stanford40_ImageSplits.zip',
    _STANFORD,
    'ImageSplits',
    '<action>_train.txt',
    lambda _folder, names: sum(f'{n}_train.txt' in names for n in known_classes('stanford40')),
)
HII_IMAGES = Archive(
    "HII's facial_descriptors_dataset.zip",
    'https://vision.cs.hacettepe.edu.tr/interaction_images/',
    'facial_descriptors_dataset',
    '<Class>/*.jpg',
    _image_classes('hii'),
)
BU_IMAGES = Archive(
    'BU101',
    'https://cs-people.bu.edu/sbargal/BU-action/',
    'images',
    '<class>/*.jpg',
    _image_classes('ucf101'),
)
EPIC_FRAMES = Archive(
    "Epic-Kitchens' rgb folder (one .tar a video, which download_script.sh fetches)",
    _MM_SADA,
    'frames_rgb_flow',
    'rgb/P08/P08_01/frame_0000000001.jpg',
    _kitchen_videos,
)
EPIC_SPLITS = Archive(
    "MM-SADA's split of Epic-Kitchens",
    _MM_SADA,
    'MM-SADA_Domain_Adaptation_Splits',
    'D1_train.pkl',
    _files_like('D[123]_t*.pkl'),
)


class ArchiveFinder:
    """Finds unpacked archives by their contents, after one look through ``root``."""

    def __init__(self, root: Path) -> None:
        # Links below the root stay as they are, so that lists move with the folder.
        self.root = root.resolve()
        self._names = survey(self.root, SEARCH_DEPTH) if self.root.is_dir() else {}

    def find(self, archive: Archive) -> Path:
        """The fullest copy. Among equals, the one with the usual name, then the shallowest."""
        ranks = {
            folder: (signs, folder.name == archive.folder)
            for folder, names in self._names.items()
            if (signs := archive.signs(folder, names))
        }
        if not ranks:
            raise InputError(
                f'{archive.title} is missing. Get it from {archive.url} and unpack it to give '
                f'{self.root / archive.folder / archive.contents}'
            )
        return max(ranks, key=ranks.__getitem__)
