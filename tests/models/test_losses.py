import numpy as np
import pytest
import torch
from mmaction.registry import MODELS
from scipy.special import log_softmax, softmax

import mmi2v  # noqa: F401  Registers the components, even after mmaction.
from mmi2v.models.losses.contrast import info_nce

LOGITS = torch.tensor([[2.0, 0, 1, -1], [0, 1, 0, 3], [1, 1, -2, 0]])
CROSS = (
    torch.tensor([[1.0, 0], [1, 1], [0, 2]]),
    torch.tensor([0, 1, 2]),
    torch.tensor([[2.0, 0], [3, 4], [0, 1]]),
    torch.tensor([0, 0, 1]),
    0.25,
)
VIEWS = torch.tensor([[1.0, 0], [0, 2], [1, 1]]), torch.tensor([[4.0, 0], [3, 0], [0, 1]])


def loss(name, **options):
    return MODELS.build(dict(type=name, **options))


@pytest.mark.parametrize(
    'name, options, inputs, value',
    [
        ('BNMLoss', {}, [LOGITS], -0.657872),
        ('POCLoss', {}, [LOGITS, torch.tensor([0, 1, 1])], -0.877626),
        ('FixMatchLoss', dict(threshold=0.9), VIEWS, 0.813397),
        ('GaussianCrossPositiveLoss', {}, CROSS, -0.535511),
        ('GaussianCrossPositiveLoss', dict(normalize_covariance=True), CROSS, -0.542178),
    ],
)
def test_worked_values(name, options, inputs, value):
    assert loss(name, **options)(*inputs).item() == pytest.approx(value, abs=2e-6)
    assert loss(name, loss_weight=3, **options)(*inputs).item() == pytest.approx(
        3 * value, abs=1e-5
    )


@pytest.mark.parametrize('batch, classes', [(1, 2), (7, 3), (36, 12), (5, 101)])
def test_omrs_losses_agree_with_float64(batch, classes):
    rng = np.random.default_rng(batch)
    first, second = 4 * rng.normal(size=(2, batch, 2 * classes))
    labels = rng.integers(classes, size=batch)
    logits, weak = torch.tensor(first).float(), torch.tensor(second).float()

    bnm = -np.linalg.norm(softmax(first, 1), 'nuc') / batch
    one_hot = np.clip(np.eye(classes)[labels], 1e-4, 1 - 1e-4)
    poc = np.sum(softmax(first[:, classes:], 1) * np.log(one_hot)) / batch
    fixmatch = sum(
        -log_softmax(strong)[view.argmax()]
        for strong, view in zip(first, second, strict=True)
        if softmax(view).max() > 0.6
    )
    assert loss('BNMLoss')(logits).item() == pytest.approx(bnm, rel=1e-5)
    assert loss('POCLoss')(logits, torch.tensor(labels)).item() == pytest.approx(poc, rel=1e-5)
    assert loss('FixMatchLoss', threshold=0.6)(logits, weak).item() == pytest.approx(
        fixmatch / batch, rel=1e-5
    )


def test_bnm_is_float32_under_autocast_and_passes_nan_on():
    with torch.autocast('cpu', torch.bfloat16):
        assert loss('BNMLoss')(LOGITS.bfloat16()).item() == pytest.approx(-0.657872, abs=2e-6)
    for bad in (torch.nan, torch.inf):
        logits = LOGITS.index_fill(0, torch.tensor([1]), bad).requires_grad_()
        value = loss('BNMLoss')(logits)
        value.backward()
        assert value.isnan() and logits.grad.isnan().any()


def test_fixmatch_with_nothing_accepted_keeps_the_graph_and_spares_the_weak_view():
    strong, weak = (view.clone().requires_grad_() for view in VIEWS)
    value = loss('FixMatchLoss', threshold=1.0)(strong, weak)
    value.backward()
    assert value == 0 and strong.grad.eq(0).all() and weak.grad is None


def cross_with_covariances(features, labels, bank, bank_labels, alpha, normalize):
    total = 0
    for feature, label in zip(features, labels, strict=True):
        rows = bank[bank_labels == label]
        if len(rows):
            z, rows = feature / feature.norm(), rows / rows.norm(dim=1, keepdim=True)
            mean, covariance = rows.mean(0), torch.cov(rows.T, correction=0)
            if normalize and len(rows) > 1:
                covariance = covariance / covariance.norm()
            total = total - z @ mean / mean.norm() - alpha / 2 * z @ covariance @ z
    return total / len(features)


@pytest.mark.parametrize('normalize', [False, True])
def test_closed_form_equals_built_covariances_in_value_and_gradient(normalize):
    torch.manual_seed(0)
    features, bank = torch.randn(9, 20, requires_grad=True), torch.randn(40, 20, requires_grad=True)
    labels = torch.tensor([0, 1, 2, 3, 4, 0, 1, 3, 4])  # 3 has one row, and 4 has none
    bank_labels = torch.cat([torch.randint(3, (39,)), torch.tensor([3])])
    exact = features.detach().double().requires_grad_()
    wanted = cross_with_covariances(
        exact, labels, bank.detach().double(), bank_labels, 0.7, normalize
    )
    got = loss('GaussianCrossPositiveLoss', normalize_covariance=normalize)(
        features, labels, bank, bank_labels, 0.7
    )
    (got + wanted).backward()
    assert got.item() == pytest.approx(wanted.item(), abs=1e-6)
    torch.testing.assert_close(features.grad.double(), exact.grad, atol=1e-6, rtol=1e-4)
    assert bank.grad is None


@pytest.mark.parametrize('options', [{}, dict(normalize_covariance=True), dict(positives=2)])
def test_a_width_whose_covariance_would_take_terabytes(options):
    features, labels = torch.ones(2, 1_000_000, requires_grad=True), torch.tensor([0, 0])
    value = loss('GaussianCrossPositiveLoss', **options)(features, labels, features, labels, 0.25)
    value.backward()
    assert value.item() == pytest.approx(-1, abs=5e-3)


def test_sampled_positives_follow_the_class_gaussian():
    torch.manual_seed(0)
    feature, bank = torch.randn(1, 3), torch.randn(12, 3) + 1
    rows = bank / bank.norm(dim=1, keepdim=True)
    gaussian = torch.distributions.MultivariateNormal(
        rows.mean(0), 2 * torch.cov(rows.T, correction=0)
    )
    wanted = -torch.cosine_similarity(feature, gaussian.sample((100_000,))).mean()
    sampled = loss('GaussianCrossPositiveLoss', positives=100_000)
    got = sampled(feature, torch.zeros(1), bank, torch.zeros(12), 2.0)
    assert got.item() == pytest.approx(wanted.item(), abs=0.01)
    assert abs(got - sampled(feature, torch.zeros(1), bank, torch.zeros(12), 0.0)) > 0.03


def test_an_empty_bank_adds_nothing():
    for options in ({}, dict(positives=3), dict(normalize_covariance=True)):
        empty = torch.zeros(0, 2), torch.zeros(0, dtype=torch.long)
        assert loss('GaussianCrossPositiveLoss', **options)(*CROSS[:2], *empty, 0.25) == 0


def test_info_nce_uses_only_the_marked_negatives():
    anchor, others = torch.tensor([[2.0, 0]]), torch.tensor([[0.0, 1], [1, 0]])
    value = info_nce(anchor, anchor[:, None], others, torch.tensor([[True, False]]), 0.5)
    assert value.item() == pytest.approx(np.log(1 + np.exp(-2)))
    assert info_nce(anchor, anchor[:, None], others, torch.tensor([[False, False]]), 0.5) == 0
