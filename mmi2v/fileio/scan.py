"""Examines a whole data set before training, filling the frame store on the way."""

import shutil
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from ..errors import InputError
from ..log import progress
from ..structures.segment import Segment
from .cache import remove_abandoned_writes
from .examine import estimate_stored_bytes, examine, examine_tapping, recall, store_spans
from .flow import flow_estimator
from .identity import forget_folders
from .isolation import Death, run_isolated
from .spans import cut, is_span_of_video, unreadable
from .store import FrameStore
from .tapping import FrameTaker

_HEADERS_TO_SAMPLE = 24
_SPACE_TO_LEAVE = 200 * 2**20


def scan(
    items: Sequence[Segment], store: FrameStore, what: str, taker: FrameTaker | None = None
) -> list[Segment]:
    """Each item's facts. Finished items are remembered, so a broken scan goes on where it was.

    The ``taker`` gets the frames of the whole files that have to be examined.
    """
    forget_folders()
    spans = dict.fromkeys(filter(is_span_of_video, items))
    found = _examine_all([item for item in items if item not in spans], store, what, taker)
    found |= _cut_all(spans, store, what)
    store_all([found[span] for span in spans if found[span].is_readable], store, what)
    return [found[item] for item in items]


def _examine_all(
    items: Iterable[Segment], store: FrameStore, what: str, taker: FrameTaker | None = None
) -> dict[Segment, Segment]:
    recalled = {item: recall(item, store) for item in items}
    found = {item: segment for item, segment in recalled.items() if segment}
    if new := [item for item in recalled if item not in found]:
        _prepare(new, store)
        if taker:
            jobs = [(item, store, taker.wish) for item in new]
            results = run_isolated(examine_tapping, jobs, taker.take)
        else:
            results = run_isolated(examine, [(item, store) for item in new])
        for result, item in zip(progress(results, _task(what, store), len(new)), new, strict=True):
            found[item] = unreadable(item, result.reason) if isinstance(result, Death) else result
    return found


def _cut_all(spans: Iterable[Segment], store: FrameStore, what: str) -> dict[Segment, Segment]:
    """Each video is examined once, however many segments of it are asked for."""
    by_file = _by_file(spans)
    wholes = [Segment(path.name, path) for path in by_file]
    storing_nothing = replace(store, keeps_frames=False, flow_method=None)
    found = {}
    for whole in _examine_all(wholes, storing_nothing, what).values():
        index = store.frame_index(whole) if whole.is_readable else None
        for span in by_file[whole.path]:
            found[span] = cut(span, whole, index) if index else unreadable(span, whole.note)
    return found


def store_all(spans: list[Segment], store: FrameStore, what: str) -> None:
    """Store what is lacking of examined segments of videos."""
    if new := [span for span in spans if store.lacks_frames(span) or store.lacks_flow(span)]:
        _prepare(new, store)
        by_file = _by_file(new)
        results = run_isolated(store_spans, [(group, store) for group in by_file.values()])
        shown = progress(results, _task(f'segments of {what}', store), len(by_file))
        for result, path in zip(shown, by_file, strict=True):
            if isinstance(result, Death):
                raise InputError(f'{path} can no longer be read: {result.reason}.')


def _by_file(spans: Iterable[Segment]) -> dict[Path, list[Segment]]:
    groups = defaultdict(list)
    for span in spans:
        groups[span.path].append(span)
    return groups


def _task(what: str, store: FrameStore) -> str:
    return f'Reading {what}{" and computing flow" if store.flow_method else ""}'


def _prepare(items: list[Segment], store: FrameStore) -> None:
    if store.flow_method:
        flow_estimator(store.flow_method)
    if store.keeps_frames or store.flow_method:
        remove_abandoned_writes(store.folder)
        _require_space(items, store)


def _require_space(items: list[Segment], store: FrameStore) -> None:
    sample = items[:: len(items) // _HEADERS_TO_SAMPLE + 1]
    results = run_isolated(estimate_stored_bytes, [(item, store) for item in sample])
    *usual, largest = sorted(0 if isinstance(size, Death) else size for size in results)
    # The largest counts once, or one long video among clips would stand for hundreds.
    needed = sum(usual) / max(len(usual), 1) * (len(items) - 1) + largest + _SPACE_TO_LEAVE
    folder = store.spare or store.folder
    folder.mkdir(parents=True, exist_ok=True)
    if needed > (free := shutil.disk_usage(folder).free):
        raise InputError(
            f'The frame store needs about {needed / 2**30:.1f} GB, but {folder} has '
            f'{free / 2**30:.1f} GB free. Move it with MMI2V_CACHE or cache_dir, empty it with '
            '`mmi2v cache --clear`, or switch it off with frame_store=None.'
        )
