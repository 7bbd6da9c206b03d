"""Examines a data set as training would, and reports everything that it finds."""

import statistics
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from ..errors import InputError
from ..fileio import domains
from ..fileio.folders import is_class_tree
from ..fileio.items import MEDIA_SUFFIXES, printable
from ..fileio.labels import NONE, infer_classes
from ..fileio.lists import read_list
from ..fileio.scan import scan
from ..fileio.sources import is_names_file
from ..fileio.store import FrameStore
from ..structures.segment import Segment
from ..structures.tables import NONE_LABEL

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
        data = domains.DataSettings(
            source=_text(source),
            target=_text(target),
            answers=_text(answers_path),
        )
        classes, in_source = _check_source(report, data) if source else (None, [])
        in_target = _check_target(report, data, classes) if target else []
        pairs = domains.in_both(in_source, in_target)
        report.add(
            'In both domains', [f'{ours.name} = {theirs.name}' for ours, theirs in pairs], ''
        )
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
    if path.suffix.lower() in MEDIA_SUFFIXES:
        return False
    return is_names_file(path) or any(item.label for item in read_list(path))


def _text(path: Path | None) -> str | None:
    return None if path is None else str(path)


def _check_source(
    report: _Report, data: domains.DataSettings
) -> tuple[list[str] | None, list[Segment]]:
    classes = None
    segments = []
    with report.noting_refusal():
        classes, items, labels = domains.list_source(data)
        segments = _examine(report, 'source', data.path('source'), items)
        _describe_files(report, segments, labels, classes)
        bare = sorted(set(range(len(classes))) - set(labels))
        title = 'With only a name, which only the default recipe takes'
        report.add(title, [classes[number] for number in bare])
        domains.readable_labels(segments, labels, classes)
    return classes, segments


def _check_target(
    report: _Report, data: domains.DataSettings, classes: list[str] | None
) -> list[Segment]:
    segments = []
    with report.noting_refusal():
        items = domains.list_unlabelled(data.path('target'))
        segments = _examine(report, 'target', data.path('target'), items)
        labels: list[int | None] = [None] * len(items)
        names: list[str] = []
        if data.answers:
            with report.noting_refusal():
                known = classes or infer_classes(read_list(data.path('answers')))
                labels = domains.read_answers(
                    data if classes else replace(data, source=None), items, known
                )
                names = known
                if NONE_LABEL in labels:
                    names = [*known, NONE]
                    labels = [len(known) if label == NONE_LABEL else label for label in labels]
                pairs = zip(items, labels, strict=True)
                report.add('Without an answer', [item.name for item, n in pairs if n is None])
        _describe_files(report, segments, labels, names)
    return segments


def _examine(report: _Report, role: str, path: Path, items: list[Segment]) -> list[Segment]:
    segments = scan(items, FrameStore.at(keeps_frames=False), f'the {role}')
    report.lines.append(f'{role.title()}: {path}')
    readable = [segment for segment in segments if segment.is_readable]
    for kind, name in _KIND_NAMES.items():
        if lengths := [segment.length for segment in readable if segment.kind == kind]:
            count = f'  {len(lengths):,} {name}{"s" * (len(lengths) > 1)}'
            report.lines.append(count if kind == 'image' else f'{count} of {_spread(lengths)}')
    with report.noting_refusal():
        domains.require_mostly_readable(segments, f'the {role}')
    return segments


def _spread(lengths: list[int]) -> str:
    shortest = min(lengths)
    longest = max(lengths)
    if shortest == longest:
        return f'{shortest:,} frame{"s" * (shortest > 1)}'
    return f'{shortest:,} to {longest:,} frames (median {statistics.median_low(lengths):,})'


def _describe_files(
    report: _Report, segments: list[Segment], labels: Sequence[int | None], classes: list[str]
) -> None:
    readable = [
        (segment, label) for segment, label in zip(segments, labels, strict=True) if segment.length
    ]
    counts = Counter(label for _, label in readable)
    report.add('Classes', [f'{counts[n]:>7,}  {name}' for n, name in enumerate(classes)])
    noted = [
        (segment.length, f'{segment.name}: {segment.note}') for segment in segments if segment.note
    ]
    report.add('Unreadable', [text for frames, text in noted if not frames])
    report.add('Used, with a note', [text for frames, text in noted if frames])

    by_content = defaultdict(list)
    for segment, label in readable:
        by_content[segment.digest].append((segment.name, label))
    conflicts = []
    repeats = []
    for copies in (group for group in by_content.values() if len(group) > 1):
        if len({label for _, label in copies} - {None}) > 1:
            named = (name if n is None else f'{name} ({classes[n]})' for name, n in copies)
            conflicts.append(' = '.join(named))
        else:
            repeats.append(' = '.join(name for name, _ in copies))
    report.add('Copies under different labels', conflicts)
    report.add('Copies', repeats)
