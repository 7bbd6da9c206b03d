"""Transforms that choose a clip's frames. They set ``frame_inds``, and decode nothing."""

import numpy as np
from mmaction.registry import TRANSFORMS

from ...errors import require_choice

ALL_FRAMES_LIMIT = 1800  # UCF101's longest video has 1,776


@TRANSFORMS.register_module()
class SampleClip:
    """Chooses frames in time order. All views of a sample get the same choice.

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
        self.mode, self.frames, self.stride, self.follow = mode, frames, stride, follow

    def __call__(self, results: dict) -> dict:
        total, frames = results['total_frames'], self.frames or results['clip'].frames
        if self.mode == 'all' and total <= ALL_FRAMES_LIMIT:
            indices = np.arange(total)
        elif self.mode in ('all', 'uniform'):
            frames = ALL_FRAMES_LIMIT if self.mode == 'all' else frames
            segment = (total - 1) / frames
            indices = np.round(segment * np.arange(frames)).astype(int) + int(segment / 2)
        else:
            indices = self._draw(total, frames, np.random.default_rng(results['sample_seed']))
        if self.follow:
            later = np.minimum(indices + self.follow, total - 1)
            indices = np.stack([indices, later], 1).ravel()
        results.update(frame_inds=indices, clip_len=len(indices), num_clips=1)
        return results

    def _draw(self, total: int, frames: int, rng: np.random.Generator) -> np.ndarray:
        if self.mode == 'consecutive':
            offsets = self.stride * np.arange(frames)
            return (rng.integers(max(total - offsets[-1], 1)) + offsets) % total
        repeats, rest = divmod(frames, total)
        chosen = [np.arange(total)] * repeats + [rng.choice(total, rest, replace=False)]
        return np.sort(np.concatenate(chosen))


@TRANSFORMS.register_module()
class SpeedUpClip:
    """Plays the clip ``factor`` times as fast, starting earlier if it wouldn't fit."""

    def __init__(self, factor: int = 2) -> None:
        self.factor = factor

    def __call__(self, results: dict) -> dict:
        indices, total = results['frame_inds'], results['total_frames']
        offsets = self.factor * ((indices - indices[0]) % total)
        start = min(indices[0], max(total - 1 - offsets.max(), 0))
        results['frame_inds'] = (start + offsets) % total
        return results


@TRANSFORMS.register_module()
class ShuffleClip:
    """Shuffles one run of the clip's frames, ``share`` of it long."""

    def __init__(self, share: float = 1 / 3) -> None:
        self.share = share

    def __call__(self, results: dict) -> dict:
        indices, rng = results['frame_inds'].copy(), results['rng']
        length = min(max(round(self.share * len(indices)), 2), len(indices))
        start = rng.integers(len(indices) - length + 1)
        rng.shuffle(indices[start : start + length])
        results['frame_inds'] = indices
        return results
