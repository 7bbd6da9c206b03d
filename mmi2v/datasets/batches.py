"""Turns the sampler's draws into the branches of a batch."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.utils.data import Dataset

from ..batch import Batch, Views
from ..errors import InputError
from ..seeds import derive_seed
from .pipeline import Pipeline, clips_of
from .sampler import Draw
from .samples import Samples


class BranchPlan(NamedTuple):
    """A branch is one view of a set of samples."""

    samples: str
    pipeline: Pipeline


@dataclass(frozen=True)
class Schedule:
    """A training's length, in steps."""

    steps: int
    per_epoch: int
    warm_start: int = 0

    def progress(self, step: int) -> float:
        return (step - step % self.per_epoch) / self.steps


@dataclass
class BatchDataset(Dataset):
    """Indexed by a ``Draw``. Augmentation is seeded by a sample's place in the global batch.

    Attributes:
        warm_branches: The only branches that are read during the warm start.
    """

    samples: dict[str, Samples]
    branches: dict[str, BranchPlan]
    warm_branches: list[str]
    schedule: Schedule
    seed: int

    def __getitem__(self, draw: Draw) -> Batch:
        warming_up = draw.step < self.schedule.warm_start
        wanted = self.warm_branches if warming_up else list(self.branches)
        views = {}
        for name, samples in self.samples.items():
            if branches := [branch for branch in wanted if self.branches[branch].samples == name]:
                indices = draw.indices[name]
                labels = (
                    None if samples.labels is None else torch.as_tensor(samples.labels[indices])
                )
                for branch, clips in self._load(name, branches, draw).items():
                    views[branch] = Views(clips, torch.as_tensor(indices), labels)
        seed, progress = derive_seed(self.seed, draw.step), self.schedule.progress(draw.step)
        return Batch({branch: views[branch] for branch in wanted}, seed, progress, warming_up)

    def _load(self, name: str, branches: list[str], draw: Draw) -> dict[str, dict[str, Tensor]]:
        samples, indices = self.samples[name], draw.indices[name]
        loaded: dict[str, list] = {branch: [] for branch in branches}
        for place in np.arange(len(indices))[draw.shares[name]].tolist():
            reader = samples.reader(indices[place])
            seed = derive_seed(self.seed, draw.step, name, place)
            for branch in branches:
                pipeline = self.branches[branch].pipeline
                results = pipeline(reader, samples.clip, seed, derive_seed(seed, branch))
                loaded[branch].append(clips_of(results))
        return {branch: _stack(branch, clips) for branch, clips in loaded.items()}


def _stack(branch: str, clips: list[dict[str, Tensor]]) -> dict[str, Tensor]:
    if len(shapes := {tuple(clip['rgb'].shape) for clip in clips}) > 1:
        raise InputError(f'The clips of the branch {branch!r} differ in shape: {sorted(shapes)}.')
    return {stream: torch.stack([clip[stream] for clip in clips]) for stream in clips[0]}
