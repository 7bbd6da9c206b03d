"""Examines a whole data set before training, filling the frame store on the way."""

import shutil
from collections.abc import Sequence

from ..errors import InputError
from ..log import progress
from ..structures.segment import Segment
from .cache import remove_abandoned_writes
from .examine import estimate_stored_bytes, examine, recall, unreadable
from .flow import flow_estimator
from .identity import forget_folders
from .isolation import Death, run_isolated
from .store import FrameStore

_HEADERS_TO_SAMPLE = 24
_SPACE_TO_LEAVE = 200 * 2**20


def scan(items: Sequence[Segment], store: FrameStore, what: str) -> list[Segment]:
    """Each item's facts. Finished items are remembered, so a broken scan goes on where it was."""
    forget_folders()
    found = {item: recall(item, store) for item in items}
    if new := [item for item, media in found.items() if media is None]:
        if store.flow_method:
            flow_estimator(store.flow_method)
        if store.keeps_frames or store.flow_method:
            remove_abandoned_writes(store.folder)
            _require_space(new, store)
        results = run_isolated(examine, [(item, store) for item in new])
        task = f'Reading {what}{" and computing flow" if store.flow_method else ""}'
        for result, item in zip(progress(results, task, len(new)), new, strict=True):
            found[item] = unreadable(item, result.reason) if isinstance(result, Death) else result
    return [media for item in items if (media := found[item])]


def _require_space(items: list[Segment], store: FrameStore) -> None:
    sample = items[:: len(items) // _HEADERS_TO_SAMPLE + 1]
    results = run_isolated(estimate_stored_bytes, [(item, store) for item in sample])
    *usual, largest = sorted(0 if isinstance(size, Death) else size for size in results)
    # The largest counts once, or one long video among clips would stand for hundreds.
    needed = sum(usual) / max(len(usual), 1) * (len(items) - 1) + largest + _SPACE_TO_LEAVE
    store.folder.mkdir(parents=True, exist_ok=True)
    if needed > (free := shutil.disk_usage(store.folder).free):
        raise InputError(
            f'The frame store needs about {needed / 2**30:.1f} GB, but {store.folder} has '
            f'{free / 2**30:.1f} GB free. Move it with MMI2V_CACHE or cache_dir, empty it with '
            '`mmi2v cache --clear`, or switch it off with frame_store=None.'
        )
