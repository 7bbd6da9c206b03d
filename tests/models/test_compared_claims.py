"""Each compared method does what it claims, on drawn points whose target is shifted."""

import copy
from dataclasses import replace
from functools import partial

import pytest
import torch
import torch.nn.functional as F
from built_objective import built_objective
from torch import nn

from mmi2v.models.heads import GraphHead, RelationHead, WeightNormHead
from mmi2v.models.layers import as_maps
from mmi2v.models.objectives import Branch, Iteration

WIDTH = 8
CLASSES = 3
LABELS = torch.arange(60) % CLASSES


@pytest.fixture(autouse=True)
def _seeded():
    torch.manual_seed(0)


objective = partial(built_objective, width=WIDTH, classes=CLASSES)


def videos(scenery, labels=LABELS, noise=0.25):
    """``(N, 4, 6)``: three channels show the class, and three a scenery that never moves."""
    action = F.one_hot(labels, CLASSES)[:, None] + noise * torch.randn(len(labels), 4, CLASSES)
    return torch.cat([action, scenery.expand(len(labels), CLASSES)[:, None].expand(-1, 4, -1)], 2)


def shifted_domains():
    """The target's scenery is what the source has for its first class alone."""
    source = videos(0.6 * F.one_hot(LABELS, CLASSES) + 0.3 * torch.randn(60, CLASSES))
    return source, videos(torch.tensor([2.0, 0, 0]) + 0.3 * torch.randn(60, CLASSES))


class Model(nn.Module):
    def __init__(self, head):
        super().__init__()
        self.encoder = nn.Sequential(nn.Linear(6, 16), nn.ReLU(), nn.Linear(16, WIDTH))
        self.head = head

    def forward(self, clips, labels=None):
        over_time = self.encoder(clips)
        logits = self.head(as_maps(over_time))
        return Branch(over_time.mean(1), logits, torch.arange(len(clips)), labels, over_time)

    def accuracy(self, clips):
        return (self.eval()(clips).logits.argmax(1) == LABELS).float().mean().item()


def descend(modules, loss_at, steps=100, rate=0.005):
    optimizer = torch.optim.Adam(nn.ModuleList(modules).train().parameters(), rate, (0.5, 0.999))
    for step in range(steps):
        optimizer.zero_grad()
        loss_at(step / steps).backward()
        optimizer.step()


def source_model(source, head=None, steps=100):
    model = Model(head or WeightNormHead(CLASSES, WIDTH))
    descend([model], lambda _: F.cross_entropy(model(source).logits, LABELS), steps)
    return model


def adapt(model, term, source, target, labels=None, **schedule):
    """Train on the source's labels and the term."""

    def loss_at(progress):
        clips = dict(source=source, target=target)
        for name, mix in term.mixes.items():
            first = clips[mix.first][:, None]
            second = clips[mix.second][torch.randperm(60), None]
            clips[name] = mix.combine(first, second, torch.rand(60, 1, 1, 1))[:, 0]
        branches = {name: model(clips[name], labels) for name in clips}
        branches['source'] = replace(branches['source'], labels=LABELS)
        for name in term.relabels:
            relabelled = term.relabel(name, branches[name], progress)
            branches[name] = replace(branches[name], labels=relabelled)
        step = Iteration(branches, progress=progress, head=model.head)
        return F.cross_entropy(step['source'].logits, LABELS) + term(step)['loss']

    descend([model, term], loss_at, **schedule)


@pytest.mark.parametrize('name', ['DANN', 'JAN', 'CRST'])
def test_training_beside_the_source_recovers_the_target(name):
    source, target = shifted_domains()
    model = source_model(source)
    before = model.accuracy(target)
    adapt(model, objective(name), source, target)
    assert before < 0.8 and model.accuracy(target) > 0.9


def test_jan_sees_swapped_classes_where_mmd_sees_no_shift():
    features = torch.randn(60, WIDTH) + 3 * F.one_hot(LABELS, WIDTH)
    source = Branch(features, 5.0 * F.one_hot(LABELS), torch.arange(60))
    step = Iteration(dict(source=source, target=replace(source, logits=source.logits.roll(1, 1))))
    assert objective('MMD')(step)['loss'].abs() < 1e-5 and objective('JAN')(step)['loss'] > 0.1


def test_adda_maps_the_target_to_where_a_fixed_classifier_is_right():
    source, target = shifted_domains()
    model = source_model(source)
    before = model.accuracy(target)
    with torch.no_grad():
        fixed = dict(source=model(source))
    adda = objective('ADDA', hidden=32)

    def loss_at(_):
        return adda(Iteration(dict(target=model(target)), teacher=fixed))['loss']

    descend([model.encoder, adda], loss_at, steps=200, rate=0.002)
    assert before < 0.8 and model.accuracy(target) > 0.9


def test_shot_recovers_the_target_without_the_source():
    source, target = shifted_domains()
    model = source_model(source)
    before = model.accuracy(target)
    shot = objective('SHOT')

    def loss_at(progress):
        branch = model(target)
        labels = shot.relabel('target', branch, progress)
        return shot(Iteration(dict(target=replace(branch, labels=labels))))['loss']

    descend([model.encoder], loss_at)
    assert before < 0.8 and model.accuracy(target) > 0.9


def test_ta3n_recovers_the_target():
    source, target = shifted_domains()
    model = source_model(source, RelationHead(CLASSES, WIDTH, segments=2), steps=40)
    before = model.accuracy(target)
    adapt(model, objective('TA3N'), source, target, steps=80, rate=0.003)
    assert before < 0.8 and model.accuracy(target) > 0.9


def test_comix_makes_the_scores_depend_less_on_the_background():
    source, target = shifted_domains()
    alone = source_model(source, GraphHead(CLASSES, WIDTH, hidden=16))
    mixed = copy.deepcopy(alone)
    adapt(alone, objective('CoMix', background_weight=0, pseudo_weight=0), source, target, steps=50)
    adapt(mixed, objective('CoMix'), source, target, steps=50)
    assert alone.accuracy(target) < 0.8 and mixed.accuracy(target) > 0.9


def test_cycda_moves_frames_to_the_photos_of_their_pseudo_class():
    source, target = shifted_domains()
    model = source_model(source)
    before = model.accuracy(target)
    noisy = torch.where(torch.arange(60) < 6, LABELS.roll(1), LABELS)
    adapt(model, objective('SourceContrast', memory=60), source, target, noisy)
    assert before < 0.8 and model.accuracy(target) > 0.85


def test_correspondence_makes_both_streams_keep_what_they_share():
    rgb = Model(WeightNormHead(CLASSES, WIDTH))
    flow = copy.deepcopy(rgb)
    correspondence = objective('Correspondence')

    def share_of_the_classes():
        features = rgb(videos(torch.randn(60, CLASSES))).features
        means = features.unflatten(0, (-1, CLASSES)).mean(0)
        return (means.var(0, correction=0).sum() / features.var(0, correction=0).sum()).item()

    def loss_at(_):
        labels = dict(source=torch.randint(CLASSES, (30,)), target=torch.randint(CLASSES, (30,)))
        seen_in_rgb, seen_in_flow = (
            {name: model(videos(torch.randn(30, CLASSES), labels[name])) for name in labels}
            for model in (rgb, flow)
        )
        return correspondence(Iteration(seen_in_rgb, flow=Iteration(seen_in_flow)))['loss']

    before = share_of_the_classes()
    descend([rgb, flow, correspondence], loss_at, steps=200)
    assert before < 0.4 and share_of_the_classes() > 0.8
