"""A run's data: the labelled source, the unlabelled target, and the videos to label at the end.

The target's answers are kept apart from all three, so that training code never holds them.
"""

import os
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from ..errors import InputError
from ..log import logger
from ..structures.segment import Segment
from .folders import class_folders, list_class_folders, list_videos
from .items import IMAGE_SUFFIXES, MEDIA_SUFFIXES, VIDEO_SUFFIXES, normalise, printable
from .labels import check_classes, class_numbers, infer_classes, look_up, read_classes
from .lists import read_list
from .scan import scan
from .spans import is_blank
from .store import FrameStore, digest_of

MAX_UNREADABLE_SHARE = 0.2
_NOTES_TO_SHOW = 50


@dataclass(frozen=True)
class DataSettings:
    """A config's ``data``. ``hint`` tells a user who lacks the files how to get them."""

    source: str | None = None
    target: str | None = None
    test: str | None = None
    answers: str | None = None
    classes: str | Sequence[str] | None = None
    source_root: str | None = None
    target_root: str | None = None
    hint: str = ''

    def path(self, key: str) -> Path:
        if not (value := getattr(self, key)):
            raise InputError(f'Set data.{key} to a folder or a list. {self.hint}'.strip())
        if not (path := Path(value).expanduser()).exists():
            raise InputError(f'data.{key} is {path.absolute()}, which is missing. {self.hint}')
        return path

    def root(self, domain: str) -> Path | None:
        return self.path(f'{domain}_root') if getattr(self, f'{domain}_root') else None


@dataclass(frozen=True)
class Listing:
    """The items of a run. ``labels`` are the source's. With no ``test``, the target is tested."""

    classes: list[str]
    source: list[Segment]
    labels: list[int]
    target: list[Segment]
    test: list[Segment] | None


@dataclass(frozen=True)
class Domain:
    """``everything`` includes the unreadable items. ``segments`` and ``labels`` leave them out."""

    everything: list[Segment]
    labels: list[int] | None = None

    @cached_property
    def segments(self) -> list[Segment]:
        return [segment for segment in self.everything if segment.length]

    @cached_property
    def digest(self) -> str:
        return digest_of([[segment.digest for segment in self.segments], self.labels])


@dataclass(frozen=True)
class Domains:
    classes: list[str]
    source: Domain
    target: Domain
    test: Domain


def list_source(data: DataSettings) -> tuple[list[str], list[Segment], list[int]]:
    """The classes, the source's items and their class numbers."""
    path = data.path('source')
    if path.is_file() and path.suffix.lower() in MEDIA_SUFFIXES:
        raise InputError(f'The source {path} is one file. Give class folders or a list.')
    items = list_class_folders(path) if path.is_dir() else read_list(path, data.root('source'))
    if not items:
        raise InputError(f'The source {path} holds no photos or videos.')
    if isinstance(data.classes, str | os.PathLike):
        classes = read_classes(data.path('classes'))
    elif data.classes:
        classes = [normalise(str(name)) for name in data.classes]
    elif path.is_dir():
        classes = [normalise(name) for name in class_folders(path)]
    else:
        classes = infer_classes(items)
    labels = class_numbers(items, classes)
    check_classes(classes, 'data.classes' if data.classes else path)
    _require_every_class(classes, labels, f'{path} has nothing')
    return classes, items, labels


def list_unlabelled(path: Path, root: Path | None = None) -> list[Segment]:
    """The videos in a folder or a list, or one video. Labels that a list has are dropped."""
    if path.is_dir():
        items = list_videos(path)
    elif path.suffix.lower() in VIDEO_SUFFIXES:
        items = [Segment(printable(str(path)), path.absolute(), str(path))]
    elif path.suffix.lower() in IMAGE_SUFFIXES:
        raise InputError(f'{path} is a photo. Give a video, a folder of videos or a list.')
    else:
        items = [item.unlabelled() for item in read_list(path, root)]
    if not items:
        raise InputError(f'{path} holds no videos.')
    return items


def read_answers(data: DataSettings, items: list[Segment], classes: list[str]) -> list[int | None]:
    """Each item's true class, where the answers give one."""
    if not data.answers:
        return [None] * len(items)
    found = look_up(data.path('answers'), items, classes, data.root('target'))
    return [entry[0] if entry else None for entry in found]


def list_domains(data: DataSettings) -> Listing:
    """Read every folder and list, but decode nothing, so that a typing error shows at once."""
    classes, source, labels = list_source(data)
    target = list_unlabelled(data.path('target'), data.root('target'))
    test = list_unlabelled(data.path('test'), data.root('target')) if data.test else None
    read_answers(data, test or target, classes)
    return Listing(classes, source, labels, target, test)


def load_domains(listing: Listing, store: FrameStore) -> Domains:
    source = load_domain(listing.source, store, 'the source')
    labels = readable_labels(source.everything, listing.labels, listing.classes)
    target = load_domain(listing.target, store, 'the target')
    test = load_domain(listing.test, store, 'the test set', False) if listing.test else target
    if shared := in_both(source.segments, target.segments):
        logger.warning(f'{len(shared)} files are in both domains, such as {shared[0][1].name}')
    return Domains(listing.classes, replace(source, labels=labels), target, test)


def load_domain(items: list[Segment], store: FrameStore, what: str, trains: bool = True) -> Domain:
    domain = Domain(scan(items, store if trains else replace(store, keeps_frames=False), what))
    noted = [segment for segment in domain.everything if segment.note]
    for segment in noted[:_NOTES_TO_SHOW]:
        logger.warning(
            f'{"Using" if segment.length else "Skipping"} {segment.path}: {segment.note}'
        )
    if len(noted) > _NOTES_TO_SHOW:
        logger.warning(f'... and {len(noted) - _NOTES_TO_SHOW} more. `mmi2v check` lists them all.')
    require_mostly_readable(domain.everything, what)
    return domain


def require_mostly_readable(everything: list[Segment], what: str) -> None:
    """Blank videos are no sign of a wrong path or a broken copy, so they alone don't count."""
    failed = [segment for segment in everything if not segment.is_readable]
    if len(failed) == len(everything) and all(map(is_blank, failed)):
        raise InputError(f'Nothing can be seen in {what}: {failed[0].name}: {failed[0].note}.')
    reasons = Counter(segment.note for segment in failed if not is_blank(segment))
    if reasons.total() > MAX_UNREADABLE_SHARE * len(everything) or len(failed) == len(everything):
        raise InputError(
            f'{reasons.total()} of the {len(everything)} files of {what} are unreadable (most '
            f'often: {reasons.most_common(1)[0][0]}). That is more than a fifth. Mend or remove '
            'them. If a list has its files in another folder, set data.source_root or '
            'data.target_root.'
        )


def readable_labels(source: list[Segment], labels: list[int], classes: list[str]) -> list[int]:
    """The labels of the readable segment, among which every class must remain."""
    kept = [label for label, segment in zip(labels, source, strict=True) if segment.length]
    _require_every_class(classes, kept, 'The source has no readable file')
    return kept


def in_both(source: list[Segment], target: list[Segment]) -> list[tuple[Segment, Segment]]:
    """Pairs of source and target files with the same content."""
    by_digest = {segment.digest: segment for segment in source if segment.length}
    return [
        (by_digest[segment.digest], segment) for segment in target if segment.digest in by_digest
    ]


def _require_every_class(classes: list[str], labels: list[int], complaint: str) -> None:
    if empty := sorted(set(range(len(classes))) - set(labels)):
        names = ', '.join(repr(classes[number]) for number in empty[:10])
        raise InputError(f'{complaint} for the class {names}. Add examples, or remove the class.')
