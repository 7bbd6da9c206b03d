from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from mmaction.registry import DATA_SAMPLERS
from torch.utils.data import Sampler

from ..distributed import rank_and_world, share_of
from ..errors import InputError
from ..seeds import derive_seed


class Draw(NamedTuple):
    """One step's global batch by set, and the part of each that this rank loads."""

    step: int
    indices: dict[str, np.ndarray]
    shares: dict[str, slice]


@DATA_SAMPLERS.register_module()
class CrossDomainSampler(Sampler):
    """Draws a fixed quota from each set of samples at every step.

    Each set is walked in one shuffled pass after another, whatever the others' sizes. A draw is a
    function of the seed and the step alone, so any number of ranks splits the same global batch,
    and resuming at ``start`` skips nothing.

    Args:
        balance_by: Labels of the sets in which every class is to be drawn equally often.
    """

    def __init__(
        self,
        sizes: dict[str, int],
        global_batch_sizes: dict[str, int],
        steps: int,
        seed: int = 0,
        start: int = 0,
        rank: int | None = None,
        world_size: int | None = None,
        balance_by: dict[str, np.ndarray] | None = None,
    ) -> None:
        own_rank, own_world = rank_and_world()
        rank, world = own_rank if rank is None else rank, world_size or own_world
        for name, quota in global_batch_sizes.items():
            require_quota(name, quota, world)
            if not sizes[name]:
                raise InputError(f'samples.{name} is empty.')
        self.sizes, self.quotas = sizes, global_batch_sizes
        self.steps, self.seed, self.start = steps, seed, start
        self.shares = {name: share_of(quota, rank, world) for name, quota in self.quotas.items()}
        self.balance_by = balance_by or {}
        self._passes: dict[str, tuple[int, np.ndarray]] = {}

    def __len__(self) -> int:
        return self.steps - self.start

    def __iter__(self) -> Iterator[Draw]:
        return map(self.draw, range(self.start, self.steps))

    def draw(self, step: int) -> Draw:
        return Draw(step, {name: self._indices(name, step) for name in self.quotas}, self.shares)

    def _indices(self, name: str, step: int) -> np.ndarray:
        size, quota = self.sizes[name], self.quotas[name]
        passes, places = np.divmod(np.arange(step * quota, (step + 1) * quota), size)
        numbers = range(passes[0], passes[-1] + 1)
        return np.concatenate([self._order(name, n)[places[passes == n]] for n in numbers])

    def _order(self, name: str, number: int) -> np.ndarray:
        if name not in self._passes or self._passes[name][0] != number:
            rng = np.random.default_rng(derive_seed(self.seed, name, number))
            order = rng.permutation(self.sizes[name])
            if name in self.balance_by:
                order = _balanced(order, self.balance_by[name], rng)
            self._passes[name] = number, order
        return self._passes[name][1]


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
