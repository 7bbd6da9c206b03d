"""Runs a list of transforms, ours or any others, on one sample."""

import re
import threading
from collections.abc import Callable, Sequence
from typing import Protocol, runtime_checkable

import numpy as np
import torch
from mmaction.datasets.transforms import PackActionInputs
from mmaction.registry import TRANSFORMS

from ..clips import ReadFeatures
from ..clips.reading import ClipReader, ClipShape
from ..clips.results import seeded, start_results
from ..errors import InputError
from ..fileio.raw_frames import find_raw_frames
from ..seeds import seed_everything
from ..structures.batch import Clips
from ..structures.segment import Segment

Transform = Callable[[dict], dict]

# What transforms have chosen for `RenderClip` to carry out.
PENDING_KEYS = frozenset({'crop', 'mirror', 'effects'})
_GLOBAL_GENERATORS = threading.RLock()


@runtime_checkable
class HoldsTransforms(Protocol):
    """A transform that applies others."""

    transforms: list[Transform]


class Pipeline:
    """A list of transforms whose random choices depend on two seeds alone.

    Attributes:
        cached_views: The feature cache's views that it reads.
        has_foreign: Whether some transform isn't ours, and so may use the global generators.
    """

    def __init__(self, steps: Sequence[dict | Transform]) -> None:
        self.transforms: list[Transform] = [
            TRANSFORMS.build(step) if isinstance(step, dict) else step for step in steps
        ]
        nested = self.all_transforms()
        self.cached_views = {step.cached_view for step in nested if isinstance(step, ReadFeatures)}
        self.has_foreign = any(not step.__module__.startswith('mmi2v.') for step in nested)

    def all_transforms(self) -> list[Transform]:
        """With those inside others."""
        found = list(self.transforms)
        for transform in found:
            if isinstance(transform, HoldsTransforms):
                found += transform.transforms
        return found

    def __call__(
        self, reader: ClipReader, clip: ClipShape, sample_seed: int = 0, view_seed: int = 0
    ) -> dict:
        return self.run(start_results(reader, clip), sample_seed, view_seed)

    def run(self, start: dict, sample_seed: int, view_seed: int) -> dict:
        """``start`` is left as it is, for the sample's other views."""
        results = seeded(start, sample_seed, view_seed)
        if not self.has_foreign:
            return self.apply(results)
        if 'reader' in results:
            results = _stock_keys(results['reader'].segment) | results
        with _GLOBAL_GENERATORS:
            seed_everything(view_seed)
            return self.apply(results)

    def apply(self, results: dict) -> dict:
        for transform in self.transforms:
            if isinstance(transform, PackActionInputs):
                _require_carried_out(results)
            results = transform(results)
        return results


def clips_of(results: dict) -> Clips:
    """A pipeline's output by stream: ``(views, T, H, W, C)``, or ``(1, T, D)`` features."""
    if 'inputs' in results:  # mmaction's (views, C, T, H, W) or (T, C, H, W)
        clip = results['inputs'].movedim(1, -1)
        return dict(rgb=clip if clip.ndim == 5 else clip[None])
    _require_carried_out(results)
    stream_of = dict(features='rgb', imgs='rgb', flow='flow')
    clips = {
        stream: torch.from_numpy(np.ascontiguousarray(results[key]))[None]
        for key, stream in stream_of.items()
        if key in results
    }
    if not clips:
        raise InputError('A pipeline must end in RenderClip, ReadFeatures or PackActionInputs.')
    return clips


def _require_carried_out(results: dict) -> None:
    if results.keys() & PENDING_KEYS:
        raise InputError(
            'A transform has no effect. Put it before RenderClip. With cached features, put a '
            "crop, flip or effect in one of feature_cache's views."
        )
    segment = results['reader'].segment if 'reader' in results else None
    is_part_of_file = segment and segment.file_digest not in ('', segment.digest)
    if is_part_of_file and 'read_inds' not in results:
        raise InputError("mmaction's decoders read whole files. For parts of one, use RenderClip.")


def _stock_keys(segment: Segment) -> dict:
    """What mmaction's ``VideoDataset`` and ``RawframeDataset`` start their pipelines with."""
    path = str(segment.path)
    if segment.kind != 'raw':
        return dict(filename=path, img_path=path, start_index=0, label=-1)
    first = find_raw_frames(segment.path).rgb[0]
    numbered = re.fullmatch(r'(.*?)(\d+)(\.\w+)', first)
    if not numbered:
        raise InputError(f'Stock transforms need numbered frames, but {path} has {first}.')
    stem, number, suffix = numbered.groups()
    return dict(
        frame_dir=path,
        offset=segment.offset,
        # Offsets count from 0 or 1.
        start_index=min(int(number), 1) if segment.offset else int(number),
        filename_tmpl=f'{stem}{{:0{len(number)}}}{suffix}',
        label=-1,
    )
