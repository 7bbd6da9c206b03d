"""Joins the datasets of several domains, and gives each sample in several views."""

from bisect import bisect_right
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple, Protocol

import numpy as np
from mmaction.registry import DATASETS
from torch.utils.data import Dataset

from ..errors import InputError, require_choice
from ..seeds import derive_seed
from ..structures.batch import Clips, Sample, SetInfo
from ..structures.tables import NO_LABEL, Labels
from .pipeline import HoldsTransforms, Pipeline, clips_of
from .segment_dataset import SegmentDataset


class SampleSource(Protocol):
    """What ``SegmentDataset`` shares with mmaction's ``VideoDataset`` and ``RawframeDataset``."""

    @property
    def pipeline(self) -> HoldsTransforms: ...

    def __len__(self) -> int: ...

    def get_data_info(self, index: int) -> dict: ...


class Draw(int):
    """An index into a dataset, which also tells where in training it was drawn.

    Attributes:
        place, quota: Its position among its set's samples in the global batch, and their number.
    """

    seed: int
    step: int
    place: int
    quota: int


class BranchPlan(NamedTuple):
    """A branch is one view of a set of samples."""

    samples: str
    pipeline: Pipeline


@dataclass
class SingleView(Dataset):
    """One clip of each sample, the same at every reading. Random transforms use ``seed``."""

    dataset: SampleSource
    pipeline: Pipeline
    seed: int = 0

    def __len__(self) -> int:
        return len(self.dataset)

    def results(self, index: int) -> dict:
        start = self.dataset.get_data_info(index) | dict(label=NO_LABEL)
        seed = derive_seed(self.seed, start.get('digest', index))
        return self.pipeline.run(start, seed, seed + 1)

    def __getitem__(self, index: int) -> Clips:
        return clips_of(self.results(index))


@DATASETS.register_module()
class CrossDomainDataset(Dataset):
    """Named sets of samples end to end, for ``CrossDomainSampler`` and ``DomainAdaptor``.

    Example:
        ::

            dict(
                type='CrossDomainDataset',
                samples=dict(source=dict(type='VideoDataset', …), target=dict(…)),
                branches=dict(
                    source=dict(samples='source'),
                    weak=dict(samples='target'),
                    strong=dict(samples='target', pipeline=strong_pipeline),
                ),
            )

    Args:
        branches: Views by name. One with no ``pipeline`` takes its dataset's own. By default each
            set has one branch, of the set's name.
        labelled: The sets whose labels may be trained on. The others' are dropped as they are read.
        warm_start_sets: The sets that a warm start reads. By default, the labelled ones.
    """

    def __init__(
        self,
        samples: Mapping[str, dict | SampleSource],
        branches: Mapping[str, dict] | None = None,
        labelled: Collection[str] = ('source',),
        warm_start_sets: Collection[str] | None = None,
    ) -> None:
        self.datasets: dict[str, SampleSource] = {
            name: DATASETS.build(dataset) if isinstance(dataset, dict) else dataset
            for name, dataset in samples.items()
        }
        for name in labelled:
            require_choice("A name in CrossDomainDataset's labelled", name, samples)
        in_source = labelled if warm_start_sets is None else warm_start_sets
        self.sets = {
            name: SetInfo(name, len(dataset), name in labelled, name in in_source)
            for name, dataset in self.datasets.items()
        }
        branches = branches or {name: dict(samples=name) for name in samples}
        self.branches = {name: self._plan(name, **branch) for name, branch in branches.items()}
        self._ends = list(accumulate(map(len, self.datasets.values())))
        self.read_only(list(self.branches))

    def __len__(self) -> int:
        return self._ends[-1]

    def read_only(
        self, branches: Sequence[str], at_first: Sequence[str] = (), first_steps: int = 0
    ) -> None:
        """Decode no other ``branches``, and in the ``first_steps`` only those ``at_first``."""
        self._wanted = branches
        self._wanted_at_first = at_first
        self._first_steps = first_steps

    def branch_sets(self) -> dict[str, SetInfo]:
        return {name: self.sets[plan.samples] for name, plan in self.branches.items()}

    def single_view(self, branch: str, seed: int) -> SingleView:
        plan = self.branches[branch]
        return SingleView(self.datasets[plan.samples], plan.pipeline, seed)

    def labels_of(self, name: str) -> Labels:
        """A labelled set's labels. A stock dataset's are keyed by path."""
        if not self.sets[name].labelled:
            raise InputError(f'The set {name!r} has no labels.')
        dataset = self.datasets[name]
        if isinstance(dataset, SegmentDataset):
            return dataset.labels
        numbers = [dataset.get_data_info(index)['label'] for index in range(len(dataset))]
        return Labels.of(np.array(self.paths_of(name), str), np.array(numbers), name)

    def paths_of(self, name: str) -> list[Path]:
        dataset = self.datasets[name]
        if isinstance(dataset, SegmentDataset):
            return [segment.path for segment in dataset.segments]
        infos = map(dataset.get_data_info, range(len(dataset)))
        return [Path(info.get('filename') or info['frame_dir']).absolute() for info in infos]

    def __getitem__(self, index: int) -> Sample:
        position = bisect_right(self._ends, index)
        info = list(self.sets.values())[position]
        within = index - self._ends[position] + info.size
        start = self.datasets[info.name].get_data_info(within)
        if not info.labelled:
            start['label'] = NO_LABEL
        if isinstance(index, Draw):
            seed = derive_seed(index.seed, index.step, info.name, index.place)
            wanted = self._wanted_at_first if index.step < self._first_steps else self._wanted
            views = self._views(start, info.name, wanted, seed)
            return Sample(info, within, start['label'], views, index.step, index.quota)
        views = self._views(start, info.name, self._wanted, np.random.randint(2**31))
        return Sample(info, within, start['label'], views)

    def _views(self, start: dict, name: str, wanted: Sequence[str], seed: int) -> dict[str, Clips]:
        return {
            branch: clips_of(plan.pipeline.run(start, seed, derive_seed(seed, branch)))
            for branch, plan in self.branches.items()
            if plan.samples == name and branch in wanted
        }

    def _plan(self, name: str, samples: str, pipeline: Sequence[dict] | None = None) -> BranchPlan:
        require_choice(f'branches.{name}.samples', samples, self.datasets)
        return BranchPlan(samples, Pipeline(pipeline or self.datasets[samples].pipeline.transforms))
