"""Transforms that choose a clip's frames. They set ``frame_inds``, and decode nothing."""

import numpy as np

from ..errors import InputError, require_choice
from .loading import OpenVideo
from .results import generator_of

ALL_FRAMES_LIMIT = 1800  # UCF101's longest video has 1,776


class SampleClip:
    """A choice of frames in time order. All views of a sample get the same one.

    Args:
        mode: ``random`` frames, ``consecutive`` ones from a random start (looping a short video),
            ``uniform`` ones as mmaction's ``UniformSample`` tests with, or ``all`` (evenly
            thinned past ``ALL_FRAMES_LIMIT``).
        frames: The config's ``clip.frames`` unless given.
        stride: The distance between consecutive frames.
        follow: After each frame, add the one that is this much later.
    """

    def __init__(
        self, mode: str = 'random', frames: int | None = None, stride: int = 1, follow: int = 0
    ) -> None:
        require_choice("SampleClip's mode", mode, ('random', 'consecutive', 'uniform', 'all'))
        self.mode = mode
        self.frames = frames
        self.stride = stride
        self.follow = follow

    def __call__(self, results: dict) -> dict:
        if results.get('total_frames', -1) < 0:  # as VideoDataset and the inference API give it
            results = OpenVideo()(results)
        total = results['total_frames']
        frames = self._count(results)
        if self.mode == 'all' and total <= ALL_FRAMES_LIMIT:
            indices = np.arange(total)
        elif self.mode in ('all', 'uniform'):
            segment = (total - 1) / frames
            indices = np.round(segment * np.arange(frames)).astype(int) + int(segment / 2)
        else:
            seed = results.get('sample_seed', generator_of(results))
            indices = self._draw(total, frames, np.random.default_rng(seed))
        if self.follow:
            later = np.minimum(indices + self.follow, total - 1)
            indices = np.stack([indices, later], 1).ravel()
        results.update(clip_len=len(indices), num_clips=1)
        return _set_indices(results, indices)

    def _count(self, results: dict) -> int:
        if self.mode == 'all':
            return ALL_FRAMES_LIMIT
        if not self.frames and 'clip' not in results:
            raise InputError('SampleClip needs a number of frames here, such as frames=16.')
        return self.frames or results['clip'].frames

    def _draw(self, total: int, frames: int, rng: np.random.Generator) -> np.ndarray:
        if self.mode == 'consecutive':
            offsets = self.stride * np.arange(frames)
            return (rng.integers(max(total - int(offsets[-1]), 1)) + offsets) % total
        repeats, rest = divmod(frames, total)
        chosen = [np.arange(total)] * repeats + [rng.choice(total, rest, replace=False)]
        return np.sort(np.concatenate(chosen))


class SampleRuns(SampleClip):
    """A choice of runs of ``length`` consecutive frames, one from each even stretch of a video.

    Args:
        frames: How many frames in all. The config's ``clip.frames`` unless given.
        centre: Take each stretch's middle, not a random place.
    """

    def __init__(self, length: int = 8, frames: int | None = None, centre: bool = False) -> None:
        super().__init__(frames=frames)
        self.length = length
        self.centre = centre

    def _draw(self, total: int, frames: int, rng: np.random.Generator) -> np.ndarray:
        runs = -(-frames // self.length)
        places = (np.arange(runs) + (0.5 if self.centre else rng.random(runs))) / runs
        starts = (places * max(total - self.length + 1, 1)).astype(int)
        indices = starts[:, None] + np.arange(self.length)
        return indices.ravel()[:frames].clip(max=total - 1)


class SpeedUpClip:
    """The clip ``factor`` times as fast, starting earlier if it wouldn't fit."""

    def __init__(self, factor: int = 2) -> None:
        self.factor = factor

    def __call__(self, results: dict) -> dict:
        indices = _indices(results)
        total = results['total_frames']
        offsets = self.factor * ((indices - indices[0]) % total)
        start = min(indices[0], max(total - 1 - offsets.max(), 0))
        return _set_indices(results, (start + offsets) % total)


class ShuffleClip:
    """A shuffle of one run of the clip's frames, ``share`` of it long."""

    def __init__(self, share: float = 1 / 3) -> None:
        self.share = share

    def __call__(self, results: dict) -> dict:
        indices = _indices(results)
        rng = generator_of(results)
        length = min(max(round(self.share * len(indices)), 2), len(indices))
        start = rng.integers(len(indices) - length + 1)
        rng.shuffle(indices[start : start + length])
        return _set_indices(results, indices)


def _indices(results: dict) -> np.ndarray:
    """Counted from 0. mmaction's ``frame_inds`` count from the dataset's ``start_index``."""
    if 'frame_inds' not in results:
        raise InputError('A pipeline must choose its frames first, with SampleClip.')
    return results['frame_inds'] - results.get('start_index', 0)


def _set_indices(results: dict, indices: np.ndarray) -> dict:
    if 'imgs' in results or 'features' in results:
        raise InputError('A choice of frames has no effect once they are read. Put it earlier.')
    results['frame_inds'] = indices + results.get('start_index', 0)
    return results
