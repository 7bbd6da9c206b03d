from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import accumulate

import numpy as np
from mmaction.registry import DATA_SAMPLERS
from mmengine.dist import sync_random_seed
from torch.utils.data import ConcatDataset, Sampler

from ..distributed import rank_and_world, share_of
from ..errors import InputError
from ..seeds import derive_seed
from .cross_domain_dataset import CrossDomainDataset, Draw

BatchSizes = Mapping[str, int] | Sequence[int]


@DATA_SAMPLERS.register_module()
class CrossDomainSampler(Sampler):
    """A sampler that draws a fixed quota from each set of samples at every step.

    Each set is walked in one shuffled pass after another, whatever the others' sizes. A draw is a
    function of the seed and the step alone, so any number of ranks splits the same global batch,
    and resuming skips nothing.

    Example:
        ``batch_size=8, sampler=dict(type='CrossDomainSampler', batch_sizes=dict(source=4,
        target=4))``

    Args:
        dataset: A ``CrossDomainDataset``, or a ``ConcatDataset``, whose batch sizes are a list.
        batch_sizes: Each set's samples in a step of one process. The loader's ``batch_size`` must
            be their sum.
        global_batch_sizes: In their place, each set's samples over all processes.
        balanced: The sets in which every class is to be drawn equally often.
        epoch_steps: By default, an epoch is as many steps as the slowest set takes for a pass.
    """

    def __init__(
        self,
        dataset: CrossDomainDataset | ConcatDataset,
        batch_sizes: BatchSizes | None = None,
        global_batch_sizes: BatchSizes | None = None,
        balanced: Collection[str] = (),
        epoch_steps: int | None = None,
        seed: int | None = None,
    ) -> None:
        if (batch_sizes is None) == (global_batch_sizes is None):
            raise InputError('CrossDomainSampler needs one of batch_sizes and global_batch_sizes.')
        rank, world = rank_and_world()
        self.quotas = _by_name(global_batch_sizes or {})
        self.quotas |= {name: size * world for name, size in _by_name(batch_sizes or {}).items()}
        self.sizes = _sizes(dataset)
        if self.quotas.keys() != self.sizes.keys():
            raise InputError(
                f'CrossDomainSampler has batch sizes for {list(self.quotas)}, but the dataset has '
                f'the sets {list(self.sizes)}. For a ConcatDataset, give a list.'
            )
        for name, quota in self.quotas.items():
            require_quota(name, quota, world)
            if not self.sizes[name]:
                raise InputError(f'samples.{name} is empty.')
        self.seed = sync_random_seed() if seed is None else seed
        passes = (-(-self.sizes[name] // quota) for name, quota in self.quotas.items())
        self.epoch_steps = epoch_steps or max(passes)
        self.steps = range(self.epoch_steps)

        starts = accumulate(self.sizes.values(), initial=0)
        self._starts = dict(zip(self.sizes, starts, strict=False))
        self._places = {
            name: range(quota)[share_of(quota, rank, world)] for name, quota in self.quotas.items()
        }
        self._balance_by = {name: _labels(dataset, name) for name in balanced}
        self._passes: dict[str, tuple[int, np.ndarray]] = {}

    @property
    def batch_size(self) -> int:
        """This rank's samples in a step."""
        return sum(map(len, self._places.values()))

    def set_epoch(self, epoch: int) -> None:
        """A loop may instead set ``steps``, to go through many epochs without a pause."""
        self.steps = range(epoch * self.epoch_steps, (epoch + 1) * self.epoch_steps)

    def __len__(self) -> int:
        return self.epoch_steps * self.batch_size

    def __iter__(self) -> Iterator[Draw]:
        for step in self.steps:
            for name, places in self._places.items():
                indices = (self._starts[name] + self.global_batch(name, step)).tolist()
                for place in places:
                    draw = Draw(indices[place])
                    vars(draw).update(seed=self.seed, step=step, place=place, quota=len(indices))
                    yield draw

    def global_batch(self, name: str, step: int) -> np.ndarray:
        """The samples of one set that all ranks take together."""
        quota = self.quotas[name]
        passes, places = np.divmod(np.arange(step * quota, (step + 1) * quota), self.sizes[name])
        numbers = range(passes[0], passes[-1] + 1)
        return np.concatenate([self._order(name, n)[places[passes == n]] for n in numbers])

    def _order(self, name: str, number: int) -> np.ndarray:
        if name not in self._passes or self._passes[name][0] != number:
            rng = np.random.default_rng(derive_seed(self.seed, name, number))
            order = rng.permutation(self.sizes[name])
            if name in self._balance_by:
                order = _balanced(order, self._balance_by[name], rng)
            self._passes[name] = number, order
        return self._passes[name][1]


def _by_name(sizes: BatchSizes) -> dict[str, int]:
    return dict(sizes) if isinstance(sizes, Mapping) else {str(at): n for at, n in enumerate(sizes)}


def _sizes(dataset: object) -> dict[str, int]:
    if isinstance(dataset, CrossDomainDataset):
        return {name: info.size for name, info in dataset.sets.items()}
    if isinstance(dataset, ConcatDataset):
        return _by_name(np.diff([0, *dataset.cumulative_sizes]).tolist())
    raise InputError('CrossDomainSampler needs a CrossDomainDataset or a ConcatDataset.')


def _labels(dataset: object, name: str) -> np.ndarray:
    if not isinstance(dataset, CrossDomainDataset):
        raise InputError("CrossDomainSampler's balanced needs a CrossDomainDataset.")
    return dataset.labels_of(name).labels


def _balanced(order: np.ndarray, labels: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """A pass of the same length, with the classes taking turns."""
    classes = rng.permutation(np.unique(labels))
    turns = -(-len(order) // len(classes))
    columns = [np.resize(order[labels[order] == label], turns) for label in classes]
    return np.stack(columns, 1).ravel()[: len(order)]


def require_quota(name: str, quota: object, world: int) -> None:
    if not isinstance(quota, int) or quota < world:
        raise InputError(
            f'samples.{name}.global_batch_size is {quota!r}, but must be a whole number of at '
            f'least {world}, the number of processes.'
        )
