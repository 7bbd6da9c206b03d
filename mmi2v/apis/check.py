"""Examines a data set as training would, and reports everything that it finds."""

import statistics
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from ..errors import InputError
from ..fileio import domains
from ..fileio.folders import is_class_tree
from ..fileio.items import MEDIA_SUFFIXES, printable
from ..fileio.labels import infer_classes
from ..fileio.lists import read_list
from ..fileio.scan import scan
from ..fileio.store import FrameStore
from ..structures.segment import Segment

_KIND_NAMES = dict(image='photo', video='video', raw='raw-frame clip')


@dataclass(frozen=True)
class CheckResult:
    """``text`` is the report. ``ok`` is false if training would refuse the data."""

    text: str
    ok: bool


def check(paths: Sequence[str | Path], answers: str | Path | None = None) -> CheckResult:
    """Decode every file of a data set, storing no frames.

    Args:
        paths: A source and a target. Or one path: class folders, a list, a folder of videos, a
            video, or a folder that holds ``source/`` and ``target/``.
        answers: The target's true labels.

    Raises:
        InputError: If a path is missing. Faults of the data are in the result.
    """
    if not 1 <= len(paths) <= 2:
        raise InputError(f'Give one path, or a source and a target, not {len(paths)} paths.')
    places = [_existing(path) for path in paths]
    answers_path = _existing(answers) if answers else None
    report = _Report()
    with report.noting_refusal():
        source, target = _roles(places, answers_path)
        classes, source_media = _check_source(report, source) if source else (None, [])
        target_media = _check_target(report, target, answers_path, classes) if target else []
        pairs = domains.in_both(source_media, target_media)
        report.add('In both domains', [f'{one.name} = {other.name}' for one, other in pairs], '')
    return report.result()


class _Report:
    def __init__(self) -> None:
        self.lines: list[str] = []
        self._refusals: list[str] = []

    def add(self, title: str, entries: list[str], indent: str = '  ') -> None:
        if entries:
            self.lines.append(f'{indent}{title} ({len(entries):,}):')
            self.lines += [f'{indent}  {entry}' for entry in entries]

    @contextmanager
    def noting_refusal(self) -> Iterator[None]:
        """Go on after a refusal, so that one report shows as many faults as it can."""
        try:
            yield
        except InputError as error:
            self._refusals.append(str(error))

    def result(self) -> CheckResult:
        verdict = 'Training would refuse this data:' if self._refusals else 'The data can be used.'
        lines = [*self.lines, verdict, *(f'  {refusal}' for refusal in self._refusals)]
        return CheckResult('\n'.join(map(printable, lines)), not self._refusals)


def _existing(path: str | Path) -> Path:
    if not (found := Path(path).expanduser()).exists():
        raise InputError(f'{found.absolute()} is missing.')
    return found


def _roles(paths: list[Path], answers: Path | None) -> tuple[Path | None, Path | None]:
    """The source and the target, either of which a single path may be."""
    path = paths[0]
    if len(paths) == 2:
        return path, paths[1]
    if (path / 'source').is_dir() and (path / 'target').is_dir():
        return path / 'source', path / 'target'
    return (path, None) if not answers and _is_labelled(path) else (None, path)


def _is_labelled(path: Path) -> bool:
    if path.is_dir():
        return is_class_tree(path)
    return path.suffix.lower() not in MEDIA_SUFFIXES and any(item.label for item in read_list(path))


def _check_source(report: _Report, path: Path) -> tuple[list[str] | None, list[Segment]]:
    classes, media = None, []
    with report.noting_refusal():
        classes, items, labels = domains.list_source(domains.DataSettings(source=str(path)))
        media = _examine(report, 'source', path, items)
        _describe_files(report, media, labels, classes)
        domains.readable_labels(media, labels, classes)
    return classes, media


def _check_target(
    report: _Report, path: Path, answers: Path | None, classes: list[str] | None
) -> list[Segment]:
    media = []
    with report.noting_refusal():
        items = domains.list_unlabelled(path)
        media = _examine(report, 'target', path, items)
        labels: list[int | None] = [None] * len(items)
        names: list[str] = []
        if answers:
            with report.noting_refusal():
                known = classes or infer_classes(read_list(answers))
                data = domains.DataSettings(answers=str(answers))
                labels, names = domains.read_answers(data, items, known), known
                pairs = zip(items, labels, strict=True)
                report.add('Without an answer', [item.name for item, n in pairs if n is None])
        _describe_files(report, media, labels, names)
    return media


def _examine(report: _Report, role: str, path: Path, items: list[Segment]) -> list[Segment]:
    media = scan(items, FrameStore.at(keeps_frames=False), f'the {role}')
    report.lines.append(f'{role.title()}: {path}')
    for kind, name in _KIND_NAMES.items():
        if lengths := [one.length for one in media if one.length and one.kind == kind]:
            count = f'  {len(lengths):,} {name}{"s" * (len(lengths) > 1)}'
            report.lines.append(count if kind == 'image' else f'{count} of {_spread(lengths)}')
    with report.noting_refusal():
        domains.require_mostly_readable(media, f'the {role}')
    return media


def _spread(lengths: list[int]) -> str:
    shortest, longest = min(lengths), max(lengths)
    if shortest == longest:
        return f'{shortest:,} frame{"s" * (shortest > 1)}'
    return f'{shortest:,} to {longest:,} frames (median {statistics.median_low(lengths):,})'


def _describe_files(
    report: _Report, media: list[Segment], labels: Sequence[int | None], classes: list[str]
) -> None:
    readable = [(one, label) for one, label in zip(media, labels, strict=True) if one.length]
    counts = Counter(label for _, label in readable)
    report.add('Classes', [f'{counts[n]:>7,}  {name}' for n, name in enumerate(classes)])
    noted = [(one.length, f'{one.name}: {one.note}') for one in media if one.note]
    report.add('Unreadable', [text for frames, text in noted if not frames])
    report.add('Used, with a note', [text for frames, text in noted if frames])

    by_content = defaultdict(list)
    for one, label in readable:
        by_content[one.digest].append((one.name, label))
    conflicts, repeats = [], []
    for copies in (group for group in by_content.values() if len(group) > 1):
        if len({label for _, label in copies} - {None}) > 1:
            named = (name if n is None else f'{name} ({classes[n]})' for name, n in copies)
            conflicts.append(' = '.join(named))
        else:
            repeats.append(' = '.join(name for name, _ in copies))
    report.add('Copies under different labels', conflicts)
    report.add('Copies', repeats)
