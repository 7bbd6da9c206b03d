import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from mmi2v.engine.hooks import LPCSelector
from mmi2v.engine.hooks.lpc_selector import select_per_class, walk_back
from mmi2v.models import MemoryBank


def at_angles(*degrees):
    radians = torch.tensor(degrees).float().deg2rad()
    return torch.stack([radians.cos(), radians.sin()], 1)


def test_lpc_worked_value():
    memory, rows = MemoryBank(5, 2), at_angles(0, 30, 90, 10, 80)
    memory.fill(rows, torch.zeros(5, dtype=torch.long))
    consistent, counted = walk_back(memory, torch.arange(3), rows[:3], torch.tensor([0, 1, 1]))
    assert consistent.tolist() == [True, False, True] and counted.all()


def test_the_walk_prefers_a_negative_similarity_to_the_batch_and_to_unwritten_rows():
    memory, batch = MemoryBank(4, 2), at_angles(0, 60)
    memory.write(torch.arange(3), at_angles(0, 60, 170), torch.zeros(3, dtype=torch.long))
    assert walk_back(memory, torch.arange(2), batch, torch.tensor([0, 1]))[0].tolist() == [
        False,
        True,
    ]


def selector(criterion):
    hook = LPCSelector(criterion=criterion)
    hook.memory, hook.tally = MemoryBank(4, 2), torch.zeros(4, 2, dtype=torch.float64)
    return hook


def test_lpc_averages_only_the_visits_that_had_somewhere_to_go():
    hook, labels, logits = selector('lpc'), torch.tensor([0, 1]), torch.zeros(2, 2)
    hook.observe(torch.tensor([0, 1]), at_angles(0, 90), logits, labels)
    assert np.isnan(hook.scores()).all()
    hook.observe(torch.tensor([2, 3]), at_angles(10, 80), logits, labels)
    hook.observe(torch.tensor([2, 3]), at_angles(10, 20), logits, labels)
    np.testing.assert_equal(hook.scores(), [np.nan, np.nan, 1, 0.5])
    torch.testing.assert_close(
        hook.memory.features[3], (0.9 * at_angles(80) + 0.1 * at_angles(20))[0]
    )


def test_small_loss_scores_by_minus_the_mean_cross_entropy():
    hook = selector('small_loss')
    for probability in (0.5, 0.25):
        logits = torch.tensor([[probability, 1 - probability]]).log()
        hook.observe(torch.tensor([1]), at_angles(0), logits, torch.tensor([0]))
    assert hook.scores()[1] == pytest.approx(1.5 * np.log(0.5))


@given(
    st.lists(
        st.tuples(st.integers(0, 3), st.sampled_from([0, 0.5, 1, np.nan]), st.floats(0, 1)),
        min_size=1,
    ),
    st.integers(1, 10),
)
def test_selection_keeps_the_best_share_of_each_class(videos, tenths):
    labels, scores, confidence = map(np.array, zip(*videos, strict=True))
    selected = select_per_class(labels, scores, confidence, tenths / 10)
    ranks = list(zip(np.nan_to_num(scores, nan=-1), confidence, strict=True))
    for label in set(labels):
        members = np.flatnonzero(labels == label)
        assert selected[members].sum() == max(1, tenths * len(members) // 10)
        worst_kept = min(ranks[at] for at in members if selected[at])
        assert all(ranks[at] <= worst_kept for at in members if not selected[at])
