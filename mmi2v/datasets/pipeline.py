"""Runs a list of transforms, ours or stock ones, on one sample."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import torch
from mmaction.registry import TRANSFORMS
from torch import Tensor

from ..errors import InputError
from ..fileio.raw_frames import find_raw_frames
from ..fileio.store import FrameStore, Media
from ..seeds import seed_everything


@dataclass(frozen=True)
class ClipShape:
    """A config's ``clip``: the model's input. ``size`` is one side, or height and width."""

    frames: int = 1
    size: int | Sequence[int] = 224

    def __post_init__(self) -> None:
        if not all(isinstance(n, int) and n > 0 for n in (self.frames, *self.height_width)):
            raise InputError(f'clip needs whole numbers above 0, not {self.frames}, {self.size}.')

    @property
    def height_width(self) -> tuple[int, int]:
        size = self.size
        return (size[0], size[1]) if isinstance(size, list | tuple) else (size, size)  # type: ignore[return-value]


@dataclass
class ClipReader:
    """Reads one sample for all its views, decoding no frame twice.

    Attributes:
        original: Decode the file itself, as final predictions do.
        features: The sample's cached steps by view, which then stand in for its frames.
    """

    media: Media
    store: FrameStore
    original: bool = False
    features: dict[str, np.ndarray] = field(default_factory=dict)
    _rgb: dict[int, np.ndarray] = field(default_factory=dict)
    _flow: dict[int, np.ndarray] = field(default_factory=dict)

    @property
    def length(self) -> int:
        return len(next(iter(self.features.values()))) if self.features else self.media.frames

    def frames(self, indices: np.ndarray) -> list[np.ndarray]:
        read = self.store.read_original if self.original else self.store.read
        return self._once(self._rgb, read, indices.tolist())

    def flow(self, indices: np.ndarray) -> list[np.ndarray]:
        return self._once(self._flow, self.store.read_flow, indices.tolist())

    def _once(self, known: dict, read: Callable, indices: list[int]) -> list[np.ndarray]:
        if new := sorted(set(indices) - known.keys()):
            known.update(zip(new, read(self.media, new), strict=True))
        return [known[index] for index in indices]


def start_results(reader: ClipReader, clip: ClipShape, sample_seed: int, view_seed: int) -> dict:
    """What a pipeline starts from. All views of a sample share its ``sample_seed``."""
    return dict(
        reader=reader,
        clip=clip,
        total_frames=reader.length,
        sample_seed=sample_seed,
        rng=np.random.default_rng(view_seed),
        modality='RGB',
    )


class Pipeline:
    def __init__(self, steps: Sequence[dict]) -> None:
        self.transforms = [TRANSFORMS.build(step) for step in steps]
        kinds = [TRANSFORMS.get(k) if isinstance(k, str) else k for k in _values(steps, 'type')]
        # Ours draw from `results['rng']`. Any other may use the global generators.
        self.has_foreign = any(not kind.__module__.startswith('mmi2v.') for kind in kinds)
        self.cached_views = {
            step.get('view', 'plain')
            for step in _dicts(steps)
            if step.get('type') == 'ReadFeatures'
        }

    def apply(self, results: dict) -> dict:
        for transform in self.transforms:
            results = transform(results)
        return results

    def __call__(
        self, reader: ClipReader, clip: ClipShape, sample_seed: int = 0, view_seed: int = 0
    ) -> dict:
        results = start_results(reader, clip, sample_seed, view_seed)
        if self.has_foreign:
            seed_everything(view_seed)
            results |= _stock_keys(reader.media)
        return self.apply(results)


def clips_of(results: dict) -> dict[str, Tensor]:
    """A pipeline's output by stream: ``(views, T, H, W, C)``, or ``(1, T, D)`` features."""
    if 'inputs' in results:  # mmaction's (views, C, T, H, W) or (T, C, H, W)
        inputs = results['inputs']
        return dict(rgb=inputs.movedim(1, -1) if inputs.ndim == 5 else inputs.movedim(1, -1)[None])
    is_stale = 'read_inds' in results and results['read_inds'] is not results['frame_inds']
    if is_stale or results.keys() & {'crop', 'mirror', 'effects'}:
        raise InputError(
            'A transform has no effect. Put it before RenderClip. With cached features, put a '
            "crop, flip or effect in one of feature_cache's views."
        )
    keys = dict(features='rgb', imgs='rgb', flow='flow')
    clips = {
        stream: torch.from_numpy(np.ascontiguousarray(results[key]))[None]
        for key, stream in keys.items()
        if key in results
    }
    if not clips:
        raise InputError('A pipeline must end in RenderClip, ReadFeatures or PackActionInputs.')
    return clips


def _stock_keys(media: Media) -> dict:
    """What mmaction's ``VideoDataset`` and ``RawframeDataset`` start their pipelines with."""
    item = media.item
    if media.kind != 'raw':
        return dict(filename=str(item.path), img_path=str(item.path), start_index=0, label=-1)
    first = find_raw_frames(item.path).rgb[0]
    numbered = re.fullmatch(r'(.*?)(\d+)(\.\w+)', first)
    if not numbered:
        raise InputError(f'Stock transforms need numbered frames, but {item.path} has {first}.')
    stem, number, suffix = numbered.groups()
    template = f'{stem}{{:0{len(number)}}}{suffix}'
    start = min(int(number), 1) if item.offset else int(number)  # offsets count from 0 or 1
    place = dict(frame_dir=str(item.path), offset=item.offset, start_index=start)
    return dict(place, filename_tmpl=template, label=-1)


def _dicts(config: Any) -> Iterator[dict]:
    if isinstance(config, dict):
        yield config
        config = list(config.values())
    if isinstance(config, list | tuple):
        for part in config:
            yield from _dicts(part)


def _values(config: Any, key: str) -> list:
    return [step[key] for step in _dicts(config) if key in step]
