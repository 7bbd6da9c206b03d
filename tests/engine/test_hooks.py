import numpy as np
import pytest
import torch
import torch.nn.functional as F
from hypothesis import given
from hypothesis import strategies as st

from mmi2v.engine.hooks import LabelRefiner, LPCSelector, label_refiner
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


def shifted_domains(counts, seed):
    """Classes around random directions, with the whole target pushed towards the first class."""
    torch.manual_seed(seed)
    centres = F.normalize(torch.randn(len(counts), 64), dim=1)
    labels, answers = (
        torch.arange(len(counts)).repeat(30),
        torch.arange(len(counts)).repeat_interleave(torch.tensor(counts)),
    )
    source = F.normalize(centres[labels] + 0.08 * torch.randn(len(labels), 64), dim=1)
    shift = 0.75 * centres[0] + 0.1 * torch.randn(64)
    target = F.normalize(centres[answers] + shift + 0.1 * torch.randn(len(answers), 64), dim=1)
    return source, labels, target, (8 * target @ centres.T).softmax(1), answers


@pytest.mark.parametrize(
    'counts', [[30] * 6, [0, 30, 30, 30, 0, 0], [4, 40, 25, 16, 10, 6], [0, 40, 0, 0, 0, 0]]
)
def test_refining_helps_under_a_shift_whatever_the_mix_of_classes(counts):
    gains = []
    for seed in range(4):
        *inputs, answers = shifted_domains(counts, seed)
        refined = LabelRefiner().refine(*inputs).argmax(1)
        gains.append(
            (
                (refined == answers).float().mean()
                - (inputs[3].argmax(1) == answers).float().mean()
            ).item()
        )
    assert min(gains) >= 0 and np.mean(gains) > 0.03


def test_a_small_target_takes_only_corrections_that_several_videos_share():
    source, labels, target, _, answers = shifted_domains([10, 10, 10], 0)
    wrong = answers.clone()
    wrong[:3], wrong[10] = 1, 2
    guesses = F.one_hot(wrong).float().softmax(1)
    refined = LabelRefiner().refine(source, labels, target, guesses).argmax(1)
    assert (refined != answers).nonzero().flatten().tolist() == [10]
    assert (
        LabelRefiner(small_target=30)
        .refine(source, labels, target, guesses)
        .argmax(1)
        .equal(answers)
    )


def test_neighbours_of_a_large_target_are_searched_in_groups(monkeypatch):
    monkeypatch.setattr(label_refiner, '_GROUP_SIZE', 1500)
    torch.manual_seed(0)
    points = F.normalize(torch.randn(1500, 32).repeat(2, 1) + 0.01 * torch.randn(3000, 32), dim=1)
    twins = label_refiner._nearest(points, 2)[1][:, 1]
    assert (twins == (torch.arange(3000) + 1500) % 3000).float().mean() > 0.98
