import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mmi2v.datasets import CrossDomainSampler
from mmi2v.errors import InputError

sizes = st.fixed_dictionaries(dict(source=st.integers(1, 50), target=st.integers(1, 50)))
quotas = st.fixed_dictionaries(dict(source=st.integers(8, 40), target=st.integers(8, 40)))
seeds = st.integers(0, 1000)


@given(sizes, quotas, seeds)
def test_every_step_has_its_quota_and_every_pass_covers_the_set(sizes, quotas, seed):
    draws = list(CrossDomainSampler(sizes, quotas, 15, seed))
    for name, size in sizes.items():
        assert [len(draw.indices[name]) for draw in draws] == [quotas[name]] * 15
        stream = np.concatenate([draw.indices[name] for draw in draws])
        passes = stream[: len(stream) // size * size].reshape(-1, size)
        assert (np.sort(passes) == np.arange(size)).all()


@given(sizes, quotas, seeds, st.integers(1, 8))
def test_ranks_split_the_one_global_batch(sizes, quotas, seed, world):
    whole = CrossDomainSampler(sizes, quotas, 9, seed).draw(3)
    draws = [
        CrossDomainSampler(sizes, quotas, 9, seed, rank=r, world_size=world).draw(3)
        for r in range(world)
    ]
    for name in sizes:
        parts = [draw.indices[name][draw.shares[name]] for draw in draws]
        assert np.concatenate(parts).tolist() == whole.indices[name].tolist()
        assert np.ptp([len(part) for part in parts]) <= 1


@given(sizes, quotas, seeds, st.integers(0, 9))
def test_resuming_gives_the_rest(sizes, quotas, seed, start):
    def listed(sampler):
        return [(draw.step, {k: v.tolist() for k, v in draw.indices.items()}) for draw in sampler]

    whole = listed(CrossDomainSampler(sizes, quotas, 9, seed))
    assert listed(CrossDomainSampler(sizes, quotas, 9, seed, start)) == whole[start:]


def test_seeds_passes_and_sets_are_shuffled_differently():
    sampler, other = (CrossDomainSampler(dict(a=30, b=30), dict(a=30, b=30), 2, s) for s in (0, 1))
    orders = [
        *sampler.draw(0).indices.values(),
        sampler.draw(1).indices['a'],
        other.draw(0).indices['a'],
    ]
    assert len({tuple(order) for order in orders}) == 4


def test_a_balanced_set_draws_rare_classes_as_often_and_reaches_every_item():
    labels = np.repeat([0, 1, 2], [50, 9, 1])
    sampler = CrossDomainSampler(dict(a=60), dict(a=12), 200, balance_by=dict(a=labels))
    drawn = np.concatenate([draw.indices['a'] for draw in sampler])
    assert np.bincount(labels[drawn]).tolist() == [800] * 3 and len(set(drawn)) == 60


def test_a_batch_smaller_than_the_world_is_refused():
    with pytest.raises(InputError, match='at least 8, the number of processes'):
        CrossDomainSampler(dict(a=9), dict(a=4), 1, rank=0, world_size=8)
