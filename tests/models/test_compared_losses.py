"""Each compared method's loss, against a version in float64 that is written sample by sample."""

import itertools
from dataclasses import replace
from functools import partial

import numpy as np
import pytest
import torch
from built_objective import built_objective
from scipy.spatial.distance import cdist
from scipy.special import expit, log_softmax, logsumexp, softmax
from scipy.stats import entropy

from mmi2v.errors import InputError
from mmi2v.models.heads import GraphHead, RelationHead
from mmi2v.models.layers import as_maps
from mmi2v.models.objectives import Branch, Iteration
from mmi2v.models.objectives.comix import draw_slow_moments

WIDTH = 6
CLASSES = 3


@pytest.fixture(autouse=True)
def _seeded():
    torch.manual_seed(0)


objective = partial(built_objective, width=WIDTH, classes=CLASSES)


def random_branch(size, shift=0.0, moments=5):
    over_time = (torch.randn(size, moments, WIDTH) + shift).requires_grad_()
    logits = 2 * torch.randn(size, CLASSES)
    labels = torch.arange(size) % CLASSES
    return Branch(over_time.mean(1), logits, torch.arange(size), labels, over_time)


def exact(tensor):
    return tensor.detach().double().numpy()


def linear(layer, x):
    return x @ exact(layer.weight).T + (0 if layer.bias is None else exact(layer.bias))


def network(layers, x, slope=0.0):
    """The one output of linear layers that have a leaky ReLU between them."""
    for layer in layers[:-1:2]:
        x = linear(layer, x)
        x = np.maximum(x, slope * x)
    return linear(layers[-1], x)[..., 0]


def told_apart_loss(positive, negative):
    return -(np.log(expit(positive)).mean() + np.log(1 - expit(negative)).mean()) / 2


def close_to(value):
    return pytest.approx(value, rel=2e-5, abs=1e-6)


def test_dann_and_its_reversed_gradient():
    branches = dict(source=random_branch(5), target=random_branch(4, 1.0))
    dann = objective('DANN', hidden=7, reversal=0.2)
    loss = dann(Iteration(branches, progress=0.1))['loss']
    (gradient,) = torch.autograd.grad(loss, branches['target'].features)

    def wanted(nudge):
        source = network(dann.discriminator, exact(branches['source'].features))
        target = network(dann.discriminator, exact(branches['target'].features) + nudge)
        return told_apart_loss(source, target)

    assert loss.item() == close_to(wanted(0))
    slope = (wanted(1e-6) - wanted(-1e-6)) / 2e-6
    assert gradient.sum().item() == close_to(-0.2 * np.tanh(0.5) * slope)


def test_jan():
    source = random_branch(5)
    target = random_branch(4, 1.0)
    features = exact(torch.cat([source.features, target.features]))
    scores = softmax(exact(torch.cat([source.logits, target.logits])), 1)
    bandwidth = cdist(features, features, 'sqeuclidean').sum() / (9 * 8)
    signs = [1 / 5] * 5 + [-1 / 4] * 4
    wanted = 0
    for i, j, scale in itertools.product(range(9), range(9), (0.25, 0.5, 1, 2, 4)):
        exponent = np.square(features[i] - features[j]).sum() / (scale * bandwidth)
        exponent += np.square(scores[i] - scores[j]).sum() / 1.68
        wanted += signs[i] * signs[j] * np.exp(-exponent)
    loss = objective('JAN')(Iteration(dict(source=source, target=target)))['loss']
    assert loss.item() == close_to(wanted)


def test_adda_gives_each_player_the_gradient_of_its_own_loss_alone():
    source = random_branch(5)
    target = random_branch(4, 1.0)
    adda = objective('ADDA', hidden=7)
    values = adda(Iteration(dict(target=target), teacher=dict(source=source)))
    bias = adda.discriminator[-1].bias
    on_features, on_bias = torch.autograd.grad(values['loss'], [target.features, bias])

    def logits(branch, nudge=0):
        return network(adda.discriminator, exact(branch.features) + nudge, slope=0.2)

    def mapping(nudge):
        return -np.log(expit(logits(target, nudge))).mean() / 2

    telling = told_apart_loss(logits(source), logits(target))
    assert values['loss'].item() == close_to(telling + mapping(0))
    assert on_features.sum().item() == close_to((mapping(1e-6) - mapping(-1e-6)) / 2e-6)
    errors = (expit(logits(source)) - 1).mean() + expit(logits(target)).mean()
    assert on_bias.item() == close_to(errors / 2)


def crst_ratios(logits, share):
    """Each probability over its class's threshold."""
    scores = softmax(exact(logits), 1)
    thresholds = np.ones(CLASSES)
    for label in range(CLASSES):
        ranked = sorted((row[label] for row in scores if row.argmax() == label), reverse=True)
        if int(share * len(ranked)):
            thresholds[label] = ranked[int(share * len(ranked)) - 1]
    return scores / thresholds


@pytest.mark.parametrize(
    'regulariser, penalty',
    [
        ('kld', lambda scores: -np.log(scores).mean()),
        ('entropy', lambda scores: -entropy(scores)),
        ('l2', lambda scores: scores @ scores),
    ],
)
def test_crst_with_each_regulariser(regulariser, penalty):
    whole_set = random_branch(60)
    crst = objective('CRST', regulariser=regulariser, shares=(0.25, 0.75))
    labels = crst.relabel('target', whole_set, progress=0.5)
    ratios = crst_ratios(whole_set.logits, 0.5)
    assert labels.tolist() == [row.argmax() if row.max() >= 1 else -1 for row in ratios]

    batch = replace(random_branch(60), labels=labels)
    losses = [
        -np.log(scores[label]) + 0.1 * penalty(scores)
        for scores, label in zip(softmax(exact(batch.logits), 1), labels, strict=True)
        if label >= 0
    ]
    assert crst(Iteration(dict(target=batch)))['loss'].item() == close_to(np.mean(losses))


def test_crst_with_soft_labels_which_a_resumed_run_keeps():
    whole_set = random_branch(60)
    options = dict(label_temperature=0.25, regulariser_weight=0, shares=(0.3, 0.3))
    crst = objective('CRST', **options)
    labels = crst.relabel('target', whole_set, progress=0)
    resumed = objective('CRST', **options)
    resumed.load_state_dict(crst.state_dict())

    ratios = crst_ratios(whole_set.logits, 0.3)
    soft = ratios**4 / (ratios**4).sum(1, keepdims=True)
    kept = (soft * (0.25 * np.log(soft) - np.log(ratios))).sum(1) < 1e-12
    assert (labels >= 0).tolist() == kept.tolist()
    indices = torch.arange(59, 29, -1)
    batch = replace(random_branch(30), indices=indices, labels=labels[indices])
    losses = -(soft[indices] * log_softmax(exact(batch.logits), 1)).sum(1)
    loss = resumed(Iteration(dict(target=batch)))['loss']
    assert loss.item() == close_to(losses[kept[indices]].mean())


def test_crst_with_no_label_in_the_batch_adds_nothing():
    batch = replace(random_branch(4), labels=torch.full((4,), -1))
    assert objective('CRST')(Iteration(dict(target=batch)))['loss'] == 0


def test_shot_and_its_labels():
    whole_set = random_branch(60)
    whole_set.logits[:, 1] -= 12  # a class that is never predicted gets no centroid
    points = np.column_stack([exact(whole_set.features), np.ones(60)])
    points /= np.linalg.norm(points, axis=1, keepdims=True)
    scores = softmax(exact(whole_set.logits), 1)
    centroids = [np.average(points, 0, scores[:, label]) for label in (0, 2)]
    labels = 2 * cdist(points, centroids, 'cosine').argmin(1)
    centroids = [points[labels == label].mean(0) for label in (0, 2)]
    labels = 2 * cdist(points, centroids, 'cosine').argmin(1)
    shot = objective('SHOT')
    assert shot.relabel('target', whole_set, 0).tolist() == labels.tolist()

    batch = replace(whole_set, labels=torch.tensor(labels))
    fit = -np.log(scores[np.arange(60), labels]).mean()
    wanted = entropy(scores, axis=1).mean() - entropy(scores.mean(0)) + 0.3 * fit
    assert shot(Iteration(dict(target=batch)))['loss'].item() == close_to(wanted)


def coin_entropy(logit):
    return entropy([expit(logit), 1 - expit(logit)])


TUPLES = [
    [(0, 1), (1, 2), (2, 3)],
    [(0, 1, 2), (0, 2, 4), (1, 2, 4)],
    [(0, 1, 2, 3), (0, 1, 3, 4), (1, 2, 3, 4)],
    [(0, 1, 2, 3, 4)],
]


def ta3n_video(head, ta3n, moments):
    """One video's domain logits at the three levels, and its attentive entropy."""
    frames = np.maximum(linear(head.shared, moments), 0)
    video = 0
    on_relations = []
    for scale, tuples in zip(head.scales, TUPLES, strict=True):
        parts = [linear(scale.relate, frames[list(chosen)].ravel()) for chosen in tuples]
        relation = np.maximum(parts, 0).sum(0)
        on_relations.append(network(scale.discriminator, relation))
        video += (2 - coin_entropy(on_relations[-1])) * relation
    on_video = network(ta3n.video_discriminator, video)
    uncertainty = (1 + coin_entropy(on_video)) * entropy(softmax(linear(head.fc_cls, video)))
    return network(ta3n.frame_discriminator, frames), on_relations, on_video, uncertainty


def test_ta3n():
    head = RelationHead(CLASSES, WIDTH).eval()
    ta3n = objective('TA3N', entropy_weight=0.5)
    branches = dict(source=random_branch(3), target=random_branch(2, 3.0))
    moments = exact(torch.cat([branch.over_time for branch in branches.values()]))
    videos = [ta3n_video(head, ta3n, video) for video in moments]
    *levels, uncertainties = map(np.array, zip(*videos, strict=True))
    wanted = sum(told_apart_loss(logits[:3], logits[3:]) for logits in levels)
    loss = ta3n(Iteration(branches, head=head))['loss']
    assert loss.item() == close_to(wanted + 0.5 * uncertainties.mean())
    with pytest.raises(InputError, match='needs a RelationHead'):
        ta3n(Iteration(branches, head=GraphHead(CLASSES, WIDTH)))


def graph_logits(head, nodes):
    for position, layer in enumerate(head.layers[::3]):
        nodes = np.maximum(nodes, 0) if position else nodes
        edges = softmax(linear(layer.receiver, nodes) @ linear(layer.sender, nodes).T, 0)
        nodes = edges @ linear(layer.message, nodes) + exact(layer.bias)
    return nodes.mean(0)


def contrast(logits_and_groups):
    scores = [softmax(logits) for logits, _ in logits_and_groups]
    groups = [group for _, group in logits_and_groups]
    losses = []
    for anchor, group in enumerate(groups):
        others = [row for row in range(len(groups)) if row != anchor]
        log_total = logsumexp([scores[anchor] @ scores[row] / 0.5 for row in others])
        pulls = [scores[anchor] @ scores[row] / 0.5 for row in others if groups[row] == group]
        losses.append(log_total - np.mean(pulls))
    return np.mean(losses) * 0.5 / 0.07


def test_comix():
    head = GraphHead(CLASSES, WIDTH, hidden=5).eval()
    for layer in head.layers[::3]:
        layer.message.weight.data *= 4
    comix = objective('CoMix', background_weight=0.3, pseudo_weight=0.2, threshold=0.6)
    branches = {name: random_branch(8, moments=8) for name in comix.reads}
    branches = {
        name: replace(branch, logits=head(as_maps(branch.over_time)))
        for name, branch in branches.items()
    }
    with torch.random.fork_rng():
        slow = draw_slow_moments(8)
    rates = {
        name: [(graph_logits(head, video), graph_logits(head, video[slow])) for video in videos]
        for name, branch in branches.items()
        for videos in [exact(branch.over_time)]
    }
    background = sum(
        contrast(
            [(logits, i) for i in range(8) for logits in rates[name][i] + rates[f'{name}_mixed'][i]]
        )
        for name in ('source', 'target')
    )
    fused = softmax(np.mean(rates['target'], 1), 1)
    confident = np.flatnonzero(fused.max(1) >= 0.6)
    assert 1 < len(confident) < 8
    pseudo = contrast([(x, fused[i].argmax()) for i in confident for x in rates['target'][i]])
    loss = comix(Iteration(branches, head=head))['loss']
    assert loss.item() == close_to(0.3 * background + 0.2 * pseudo)

    comix.threshold = 1.1
    assert comix(Iteration(branches, head=head))['pseudo'] == 0


def test_comix_mixes_in_the_other_clip_without_what_moves_in_it():
    other = torch.full((1, 1, 5, 1, 5, 1), 40.0)
    for frame in range(5):
        other[0, 0, frame, 0, frame] = 255  # a spot crosses the frame
    mix = objective('CoMix').mixes['source_mixed']
    mixed = mix.combine(torch.full_like(other, 200), other, torch.tensor(0.5))
    assert (mix.first, mix.second) == ('source', 'target') and mixed.eq(160).all()


def test_the_slow_rate_keeps_one_moment_of_each_stretch():
    draws = [draw_slow_moments(16) for _ in range(30)]
    assert {len(moments) for moments in draws} == {4, 8, 12}
    assert all([t // 4 for t in moments] == [0, 1, 2, 3] for moments in draws if len(moments) == 4)


def test_mm_sada():
    rgb = dict(source=random_branch(4), target=random_branch(3))
    flow = dict(source=random_branch(4), target=random_branch(3))
    step = Iteration(rgb, flow=Iteration(flow))
    fused = log_softmax(exact(rgb['source'].logits) + exact(flow['source'].logits), 1)
    wanted = -fused[range(4), [0, 1, 2, 0]].mean()
    assert objective('FusedCrossEntropy')(step)['loss'].item() == close_to(wanted)

    correspondence = objective('Correspondence')

    def logits(offset):
        pairs = [
            exact(torch.cat([feature, flow[name].features[row - offset]]))
            for name in rgb
            for row, feature in enumerate(rgb[name].features)
        ]
        return network(correspondence.classifier, np.array(pairs))

    assert correspondence(step)['loss'].item() == close_to(told_apart_loss(logits(0), logits(1)))


def test_cycda_contrasts_with_remembered_photos_and_skips_classes_without_one():
    contrast = objective('SourceContrast', temperature=0.5, memory=2)
    target = random_branch(3)
    photos = [
        replace(random_branch(1), indices=torch.tensor([index]), labels=torch.tensor([label]))
        for index, label in enumerate((2, 0, 1))
    ]
    losses = [contrast(Iteration(dict(source=photo, target=target)))['loss'] for photo in photos]
    remembered = [exact(photo.features[0]) for photo in photos[1:]]
    cosines = 1 - cdist(exact(target.features[:2]), remembered, 'cosine')
    assert losses[0] == 0
    assert losses[2].item() == close_to(-np.diag(log_softmax(cosines / 0.5, 1)).mean())
    assert contrast.memory.labels.tolist() == [1, 0]


def test_binary_cross_entropy():
    branch = random_branch(5)
    scores = expit(exact(branch.logits))
    wanted = -np.log(np.where(np.eye(CLASSES)[branch.labels], scores, 1 - scores)).mean()
    loss = objective('CrossEntropy', binary=True)(Iteration(dict(source=branch)))['loss']
    assert loss.item() == close_to(wanted)
