"""A run's data: the labelled source, the unlabelled target, and the videos to label at the end.

The target's answers are kept apart from all three, so that training code never holds them.
"""

import math
import os
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

from ..errors import InputError
from ..log import logger
from ..structures.segment import Segment
from .answers import Answers
from .classes import Classes, read_classes
from .folders import list_videos
from .items import IMAGE_SUFFIXES, VIDEO_SUFFIXES, printable
from .lists import read_list
from .scan import scan, store_all
from .sources import Source, given_classes, read_source, require_labels
from .spans import is_blank, unreadable
from .store import FrameStore, digest_of
from .tapping import FrameTaker
from .windows import Recording, WindowSettings, cut_into_windows

MAX_UNREADABLE_SHARE = 0.2
_NOTES_TO_SHOW = 50


@dataclass(frozen=True)
class DataSettings:
    """A config's ``data``. ``hint`` tells a user who lacks the files how to get them."""

    source: str | None = None
    target: str | None = None
    test: str | None = None
    answers: str | None = None
    labels: str | None = None
    classes: str | Sequence[str] | Mapping[str, str] | None = None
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

    def named_classes(self) -> Classes | None:
        if isinstance(self.classes, str | os.PathLike):
            return read_classes(self.path('classes'))
        return given_classes(self.classes) if self.classes else None


@dataclass(frozen=True)
class Listing:
    """The items of a run. ``labels`` are the source's. With no ``test``, the target is tested.

    The source may have no items of some classes, or none at all. ``descriptions`` are by class
    name, for the classes that have one.
    """

    classes: list[str]
    source: list[Segment]
    labels: list[int]
    target: list[Segment]
    test: list[Segment] | None
    descriptions: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Domain:
    """The examined items of a folder or a list.

    Attributes:
        everything: One for each item, readable or not.
        labels: The class of each of the ``segments``, in a source.
        recordings: The windows of those items that are long.
    """

    everything: list[Segment]
    labels: list[int] | None = None
    recordings: dict[Segment, Recording] = field(default_factory=dict)

    @cached_property
    def videos(self) -> list[Segment]:
        """The readable items."""
        return [item for item in self.everything if item.is_readable]

    @cached_property
    def segments(self) -> list[Segment]:
        """What a model sees: the readable items, with windows in place of each recording."""
        return [part for video in self.videos for part in self.parts_of(video)]

    @cached_property
    def windows(self) -> list[Segment]:
        return [segment for segment in self.segments if segment.is_window]

    @cached_property
    def digest(self) -> str:
        return digest_of([[segment.digest for segment in self.segments], self.labels])

    def parts_of(self, video: Segment) -> list[Segment]:
        parts = self.recordings[video].windows if video in self.recordings else [video]
        return [part for part in parts if part.is_readable]

    def thinned(self, most_windows: int) -> Domain:
        """With evenly spread windows, of which each recording keeps at least one."""
        stride = math.ceil(len(self.windows) / most_windows)
        if stride <= 1:
            return self
        recordings = {
            video: replace(recording, windows=self.parts_of(video)[::stride])
            for video, recording in self.recordings.items()
        }
        return replace(self, recordings=recordings)


@dataclass(frozen=True)
class Domains:
    classes: list[str]
    source: Domain
    target: Domain
    test: Domain
    descriptions: dict[str, str] = field(default_factory=dict)


def list_source(data: DataSettings) -> tuple[list[str], list[Segment], list[int]]:
    """The classes, the source's items and their class numbers."""
    source = _read_source(data)
    return source.classes.names, source.items, source.labels


def _read_source(data: DataSettings, leave_out: Sequence[Path] = ()) -> Source:
    unlabelled = [Path(path).expanduser() for path in (data.target, data.test) if path]
    path = data.path('source')
    return read_source(path, data.root('source'), data.named_classes(), [*unlabelled, *leave_out])


def require_examples(data: Listing | Domains) -> None:
    """Refuse classes that have only a name, for a recipe that learns from examples alone."""
    labels = (data.labels if isinstance(data, Listing) else data.source.labels) or []
    if not labels:
        raise InputError(
            'The source has only the names of classes, and this recipe learns from examples. '
            'Give it class folders or a list, or use the default recipe.'
        )
    complaint = 'This recipe learns from examples, and the source has nothing'
    require_labels(set(range(len(data.classes))), labels, data.classes, complaint)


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
    """Each item's true class or ``NONE_LABEL``, where the answers give one."""
    if not data.answers:
        return [None] * len(items)
    answers = Answers(data.path('answers'), classes, data.root('target'), own_numbers(data))
    return answers.labels_of(items)


def read_timed_answers(
    data: DataSettings, videos: list[Segment], classes: list[str]
) -> list[list[tuple[float, float, int]]]:
    """Each video's answers that have a start or an end, as those and the class."""
    if not data.answers:
        return [[] for _ in videos]
    answers = Answers(data.path('answers'), classes, data.root('target'), own_numbers(data))
    return answers.spans_of(videos)


def own_numbers(data: DataSettings) -> dict[int, str]:
    """The numbers that the classes' file or the source's list gives the classes, if it does."""
    classes = data.named_classes()
    if not classes and data.source and Path(data.source).expanduser().is_file():
        classes = _read_source(data).classes
    return classes.name_of_number if classes else {}


def list_domains(data: DataSettings, leave_out: Sequence[Path] = ()) -> Listing:
    """Read every folder and list, but decode nothing, so that a typing error shows at once.

    Neither the target nor any of the folders ``leave_out`` is a class, if it lies in the source.
    """
    source = _read_source(data, leave_out)
    classes = source.classes.names
    if bare := sorted(set(range(len(classes))) - set(source.labels)):
        logger.info(f'{len(bare)} of the classes have no examples, such as {classes[bare[0]]!r}.')
    target = list_unlabelled(data.path('target'), data.root('target'))
    test = list_unlabelled(data.path('test'), data.root('target')) if data.test else None
    read_answers(data, test or target, classes)
    return Listing(classes, source.items, source.labels, target, test, source.classes.descriptions)


def load_domains(
    listing: Listing,
    store: FrameStore,
    windows: WindowSettings | None = None,
    taker: FrameTaker | None = None,
) -> Domains:
    """With ``windows``, the long videos of the target and the test set are cut into windows."""
    source = load_domain(listing.source, store, 'the source', taker=taker)
    labels = readable_labels(source.everything, listing.labels, listing.classes)
    target = load_domain(listing.target, store, 'the target', True, windows, taker)
    test = target
    if listing.test:
        test = load_domain(listing.test, store, 'the test set', False, windows, taker)
    if windows:
        target = target.thinned(windows.most_to_adapt)
    if shared := in_both(source.segments, target.videos):
        logger.warning(f'{len(shared)} files are in both domains, such as {shared[0][1].name}')
    source = replace(source, labels=labels)
    return Domains(listing.classes, source, target, test, listing.descriptions)


def load_domain(
    items: list[Segment],
    store: FrameStore,
    what: str,
    trains: bool = True,
    windows: WindowSettings | None = None,
    taker: FrameTaker | None = None,
) -> Domain:
    store = store if trains else replace(store, keeps_frames=False)
    domain = examine_domain(items, store, what, windows, taker)
    noted = [segment for segment in domain.everything if segment.note]
    for segment in noted[:_NOTES_TO_SHOW]:
        logger.warning(
            f'{"Using" if segment.length else "Skipping"} {segment.path}: {segment.note}'
        )
    if len(noted) > _NOTES_TO_SHOW:
        logger.warning(f'... and {len(noted) - _NOTES_TO_SHOW} more. `mmi2v check` lists them all.')
    require_mostly_readable(domain.everything, what)
    return domain


def examine_domain(
    items: list[Segment],
    store: FrameStore,
    what: str,
    windows: WindowSettings | None = None,
    taker: FrameTaker | None = None,
) -> Domain:
    """Like :func:`load_domain`, but it neither reports nor refuses unreadable items."""
    taker = taker and taker._replace(wish=replace(taker.wish, windows=windows))
    if not windows:
        return Domain(scan(items, store, what, taker))
    # Which items are recordings, whose frames aren't stored, shows only once they are examined.
    everything = scan(items, replace(store, keeps_frames=False, flow_method=None), what, taker)
    recordings = {}
    clips = []
    for at, video in enumerate(everything):
        if not windows.is_recording(video) or (index := store.frame_index(video)) is None:
            clips.append(at)
            continue
        recording = cut_into_windows(video, index, windows)
        if any(window.is_readable for window in recording.windows):
            recordings[video] = recording
        else:  # one colour, which drifts slowly
            everything[at] = unreadable(video, recording.windows[0].note)
    if store.keeps_frames or store.flow_method:
        for at, clip in zip(clips, scan([items[at] for at in clips], store, what), strict=True):
            everything[at] = clip
    domain = Domain(everything, recordings=recordings)
    store_all(domain.windows, store, what)
    return domain


def require_mostly_readable(everything: list[Segment], what: str) -> None:
    """Blank videos are no sign of a wrong path or a broken copy, so they alone don't count."""
    failed = [segment for segment in everything if not segment.is_readable]
    if not failed:
        return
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
    """The labels of the readable segment, among which each class that had any must remain."""
    kept = [label for label, segment in zip(labels, source, strict=True) if segment.length]
    require_labels(set(labels), kept, classes, 'The source has no readable file')
    return kept


def in_both(source: list[Segment], target: list[Segment]) -> list[tuple[Segment, Segment]]:
    """Pairs of source and target files with the same content."""
    by_digest = {segment.digest: segment for segment in source if segment.length}
    return [
        (by_digest[segment.digest], segment) for segment in target if segment.digest in by_digest
    ]
