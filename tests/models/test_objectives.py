import numpy as np
import pytest
import torch
import torch.nn.functional as F
from built_objective import built_objective

from mmi2v.errors import TrainingError
from mmi2v.models import MemoryBank, OutlierHead
from mmi2v.models.objectives import Branch, Iteration


def objective(name, **options):
    torch.manual_seed(0)
    return built_objective(name, **options)


def branch(features, labels=None, logits=None):
    features = torch.as_tensor(features).float().clone().requires_grad_()
    logits = features if logits is None else torch.as_tensor(logits).float()
    labels = None if labels is None else torch.tensor(labels)
    return Branch(features, logits, torch.arange(len(features)), labels)


def at_angles(*degrees):
    radians = torch.tensor(degrees).float().deg2rad()
    return torch.stack([radians.cos(), radians.sin()], 1)


def bank_of(features, labels):
    bank = MemoryBank(*features.shape)
    bank.fill(features, torch.tensor(labels))
    return bank


def test_bank_keeps_a_first_sighting_then_averages_and_ignores_nan():
    bank, label = MemoryBank(3, 1), torch.tensor([1, 0])
    bank.write(torch.tensor([2, 2]), torch.tensor([[5.0], [10.0]]), label, momentum=0.9)
    assert bank.features[2] == 10 and bank.labels.tolist() == [-1, -1, 0]
    bank.write(torch.tensor([2, 0]), torch.tensor([[20.0], [torch.nan]]), label, momentum=0.9)
    assert bank.features.flatten().tolist() == pytest.approx([0, 0, 11])
    assert bank.similarities(torch.tensor([[-1.0]])).tolist() == [[-np.inf, -np.inf, -1]]


@pytest.mark.parametrize('k, angles', [(1, [0]), (3, [0, 20, -30]), (9, [0, 20, -30, 170])])
def test_intra_is_the_mean_over_the_nearest_with_the_clip_first(k, angles):
    bank = bank_of(3 * at_angles(0, 170, 20, -30), [0, 1, 0, 1])
    step = Iteration(dict(weak=branch(at_angles(0)), strong=branch(at_angles(50))), dict(weak=bank))
    values = objective('IntraDomain', neighbours=k, predictor=False)(step)
    assert values['loss'].item() == pytest.approx(-np.cos(np.radians(50 - np.array(angles))).mean())
    assert values.get('agreement') == pytest.approx({1: None, 3: 1 / 2, 9: 1 / 3}[k])


def test_cross_ramps_alpha_with_progress():
    bank = bank_of(torch.tensor([[2.0, 0], [3, 4], [0, 1]]), [0, 0, 1])
    source = branch([[1, 0], [1, 1], [0, 2]], [0, 1, 2])
    cross = objective('CrossDomain', classes=3, alpha=0.5)
    assert cross(Iteration(dict(source=source), dict(weak=bank), 0.0))['covariance'] == 0
    halfway = cross(Iteration(dict(source=source), dict(weak=bank), 0.5))
    assert halfway['loss'].item() == pytest.approx(-0.535511, abs=1e-6)


def test_negatives_are_the_other_clips_and_the_other_classes():
    bank = bank_of(at_angles(0, 90), [0, 1])
    views = dict(weak=branch(at_angles(0, 90)), strong=branch(at_angles(0, 90)))
    step = Iteration(views | dict(source=branch(at_angles(0, 0), [0, 2])), dict(weak=bank))
    options = dict(negatives=True, predictor=False, temperature=1.0, classes=3)
    loss = np.log(1 + np.exp(-1))
    assert objective('IntraDomain', neighbours=1, **options)(step)['loss'].item() == pytest.approx(
        loss
    )
    assert objective('CrossDomain', **options)(step)['loss'].item() == pytest.approx(loss / 2)


def test_collapse_stops_the_run():
    bank, intra = bank_of(at_angles(10, 10, 10), [0, 0, 0]), objective('IntraDomain')
    views = dict(weak=branch(at_angles(10, 10)), strong=branch(at_angles(0, 5)))
    spread = intra(Iteration(views, dict(weak=bank)))['spread'].item()
    with pytest.raises(TrainingError, match='collapsed'):
        intra.check(dict(spread=spread))
    healthy = intra(Iteration(views, dict(weak=bank_of(at_angles(0, 180), [0, 1]))))[
        'spread'
    ].item()
    assert healthy == pytest.approx(1)
    intra.check(dict(spread=healthy))


def test_cross_modal_pulls_each_stream_to_the_other_held_fixed():
    rgb, flow = branch(at_angles(0)), branch(at_angles(60))
    value = objective('CrossModal')(Iteration(dict(weak=rgb), flow=Iteration(dict(weak=flow))))[
        'loss'
    ]
    value.backward()
    assert value.item() == pytest.approx(-1)
    assert rgb.features.grad[0].tolist() == pytest.approx([0, -np.sin(np.pi / 3)], abs=1e-6)


def test_logged_shares():
    frames = branch([[9, 0, 0, 0], [0, 0, 9, 0], [0, 0, 0, 9], [0, 0, 0, 9]])
    assert objective('BNM', outputs=4)(Iteration(dict(target=frames)))['outlier_share'] == 0.75
    views = dict(weak=branch([[9, 0], [0, 0]]), strong=branch([[0, 0], [0, 0]]))
    assert objective('FixMatch')(Iteration(views))['accepted'] == 0.5


def test_an_outlier_frame_counts_for_less():
    frames = torch.tensor([[0.6, 0.3, 0.05, 0.05], [0.001, 0.099, 0.0, 0.9]])
    scores = OutlierHead(2, 4).average_clip(frames.log(), num_segs=2)
    assert scores[0].tolist() == pytest.approx([0.3005, 0.1995])  # renormalised, class 1 would win


def domains(shift=2.0):
    torch.manual_seed(1)
    return dict(
        source=branch(torch.randn(8, 2), [0, 1] * 4), target=branch(torch.randn(6, 2) + shift)
    )


def after_a_step(term, branches, moved):
    """The logged values before and after a small descent of the term's parts, or the features."""
    before = term(Iteration(branches, progress=1.0))
    before['loss'].backward()
    with torch.no_grad():
        for tensor in term.parameters() if moved == 'parts' else [branches['target'].features]:
            tensor -= 0.01 * tensor.grad
    return before, term(Iteration(branches, progress=1.0))


def test_dann_trains_the_discriminator_and_the_features_against_each_other():
    before, after = after_a_step(objective('DANN'), domains(), 'parts')
    assert after['loss'] < before['loss']
    before, after = after_a_step(objective('DANN'), domains(), 'features')
    assert after['loss'] > before['loss']


def test_mcd_features_lower_the_discrepancy_that_the_classifiers_raise():
    before, after = after_a_step(objective('MCD'), domains(), 'features')
    assert after['discrepancy'] < before['discrepancy']
    term, branches = objective('MCD'), domains()
    fit = sum(
        F.cross_entropy(head(branches['source'].features), branches['source'].labels)
        for head in term.classifiers
    )
    values = term(Iteration(branches))
    assert values['loss'].item() == pytest.approx((fit / 2 - values['discrepancy']).item())


def test_mmd_agrees_with_float64():
    branches = domains()
    source, target = (branches[name].features.detach().double().numpy() for name in branches)
    both = np.concatenate([source, target])
    width = np.square(both[:, None] - both).sum() / (14 * 13)

    def kernel(a, b):
        squares = np.square(a[:, None] - b).sum(2)
        return np.mean([np.exp(-squares / (width * scale)) for scale in (0.25, 0.5, 1, 2, 4)])

    wanted = kernel(source, source) + kernel(target, target) - 2 * kernel(source, target)
    assert objective('MMD')(Iteration(branches))['loss'].item() == pytest.approx(wanted, rel=1e-5)


def test_mstn_aligns_moving_centroids_of_the_classes_that_both_domains_have_shown():
    term, guess_0 = objective('MSTN'), [[1, 0]]
    source = branch([[1, 0], [3, 0], [7, 7]], [0, 0, 1])
    first = term(
        Iteration(dict(source=source, target=branch([[2, 4]], logits=guess_0)), progress=9)
    )
    second = term(
        Iteration(dict(source=source, target=branch([[2, 14]], logits=guess_0)), progress=9)
    )
    assert first['loss'].item() == pytest.approx(4**2 / 4)
    assert second['loss'].item() == pytest.approx((0.7 * 4 + 0.3 * 14) ** 2 / 4)
