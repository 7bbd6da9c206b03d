from unittest.mock import patch

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from torch.utils.data import ConcatDataset

from mmi2v.datasets import CrossDomainDataset, CrossDomainSampler, SegmentDataset
from mmi2v.errors import InputError
from mmi2v.structures.tables import Labels

sizes = st.fixed_dictionaries(dict(source=st.integers(1, 50), target=st.integers(1, 50)))
quotas = st.fixed_dictionaries(dict(source=st.integers(8, 40), target=st.integers(8, 40)))
seeds = st.integers(0, 1000)


def drawn(sizes, quotas, steps, seed=0, rank=0, world=1):
    """Each step's indices by set."""
    dataset = ConcatDataset([range(size) for size in sizes.values()])
    with patch('mmi2v.datasets.sampler.rank_and_world', lambda: (rank, world)):
        sampler = CrossDomainSampler(
            dataset, global_batch_sizes=[quotas[name] for name in sizes], seed=seed
        )
    sampler.steps = steps
    found = {step: {name: [] for name in sizes} for step in steps}
    for draw in sampler:
        found[draw.step][list(sizes)[int(draw >= len(dataset.datasets[0]))]].append(dataset[draw])
    return list(found.values())


@given(sizes, quotas, seeds)
def test_every_step_has_its_quota_and_every_pass_covers_the_set(sizes, quotas, seed):
    steps = drawn(sizes, quotas, range(15), seed)
    for name, size in sizes.items():
        assert [len(step[name]) for step in steps] == [quotas[name]] * 15
        stream = np.concatenate([step[name] for step in steps])
        passes = stream[: len(stream) // size * size].reshape(-1, size)
        assert (np.sort(passes) == np.arange(size)).all()


@given(sizes, quotas, seeds, st.integers(1, 8))
def test_ranks_split_the_one_global_batch(sizes, quotas, seed, world):
    (whole,) = drawn(sizes, quotas, [3], seed)
    shares = [drawn(sizes, quotas, [3], seed, rank, world)[0] for rank in range(world)]
    for name in sizes:
        parts = [share[name] for share in shares]
        assert sum(parts, []) == whole[name] and np.ptp(list(map(len, parts))) <= 1


@given(sizes, quotas, seeds, st.integers(0, 9))
def test_resuming_gives_the_rest(sizes, quotas, seed, start):
    assert (
        drawn(sizes, quotas, range(start, 9), seed) == drawn(sizes, quotas, range(9), seed)[start:]
    )


def test_seeds_passes_and_sets_are_shuffled_differently():
    both = dict(a=30, b=30)
    first, second = drawn(both, both, range(2))
    orders = [first['a'], first['b'], second['a'], drawn(both, both, [0], seed=1)[0]['a']]
    assert len({tuple(order) for order in orders}) == 4


def test_a_balanced_set_draws_rare_classes_as_often_and_reaches_every_item():
    labels = np.repeat([0, 1, 2], [50, 9, 1])
    source = SegmentDataset(range(60), None, None, Labels.of(np.arange(60), labels, 'source'))
    dataset = CrossDomainDataset(dict(source=source))
    sampler = CrossDomainSampler(dataset, dict(source=12), balanced=['source'], epoch_steps=200)
    assert np.bincount(labels[list(sampler)]).tolist() == [800] * 3 and len(set(sampler)) == 60


def test_a_batch_smaller_than_the_world_is_refused():
    with pytest.raises(InputError, match='at least 8, the number of processes'):
        drawn(dict(a=9), dict(a=4), [0], world=8)
