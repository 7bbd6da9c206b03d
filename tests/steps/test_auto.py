"""The default recipe's steps, on made-up embeddings whose classes are known."""

from types import SimpleNamespace

import numpy as np
import pytest
import torch
import torch.nn.functional as F

from mmi2v.models import CueBlendNeck
from mmi2v.models.backbones.motion import MOTION_WIDTH
from mmi2v.models.heads.neighbour_head import NeighbourHead, open_set_probabilities
from mmi2v.steps import StatA, TransCLIP, auto
from mmi2v.steps.auto.embed_names import ridge_fit
from mmi2v.steps.auto.rank_for_labelling import most_telling
from mmi2v.steps.auto.tables import LinearMap
from mmi2v.structures.tables import NO_LABEL, NONE_LABEL, PERSON, Features, Labels, keys_of

WIDTH = 128
CLASSES = 4
STRANGERS = (10, 11)  # words of the vocabulary that are no class
UNSEEN = 12


class World:
    """Words are directions. A video lies near its word, and the clips of a recording are alike.

    Texts share one large direction and videos another, as in CLIP.
    """

    def __init__(self, seed=0):
        torch.manual_seed(seed)
        self.meanings = F.normalize(torch.randn(400, WIDTH), dim=1)
        self.textness, self.videoness, self.shift = F.normalize(torch.randn(3, WIDTH), dim=1)
        self.words = self.texts(self.meanings)
        self.names = self.words[:CLASSES]
        self.source_labels = torch.arange(CLASSES).repeat(20)
        self.source = self.steps(self.meanings[self.source_labels] + self.noise(80, 0.8))

    def noise(self, count, length):
        return length * torch.randn(count, WIDTH) / WIDTH**0.5

    def texts(self, meanings):
        return F.normalize(0.25 * meanings + self.textness, dim=1)

    def steps(self, appearance):
        frames = (appearance + self.videoness)[:, None] + 0.01 * torch.randn(len(appearance), 4, 1)
        motion = 0.1 * torch.randn(len(appearance), 4, MOTION_WIDTH)
        return torch.cat([F.normalize(frames, dim=2), motion], 2)

    def target(self, words, signal=1.0, clips=5):
        """Recordings of these words, and each clip's right label."""
        words = torch.tensor(words)
        scenes = (signal * self.meanings[words] + self.noise(len(words), 0.8)).repeat(clips, 1)
        videos = self.steps(scenes + self.noise(len(scenes), 0.6) + 0.3 * self.shift)
        return videos, torch.where(words < CLASSES, words, NONE_LABEL).repeat(clips)


class MemoryStage:
    """As much of a stage as these steps use, with the encoder's and the text model's work done."""

    name = 'source'
    classes = list('abcd')

    def __init__(self, world, videos, given=None, photos=()):
        self.world = world
        self.tables = {}
        self.record = dict(facts={})
        self.run = SimpleNamespace(source_only=False)
        self.recognizer = torch.nn.Module()
        self.recognizer.neck = CueBlendNeck(videos.shape[2], unit_length=False)
        self.recognizer.cls_head = NeighbourHead(CLASSES, self.recognizer.neck.out_channels)
        source = self.segments('source', world.source, photos)
        target = self.segments('target', videos)
        self.domains = SimpleNamespace(
            source=SimpleNamespace(segments=source, labels=world.source_labels.tolist()),
            target=SimpleNamespace(segments=target),
        )
        self.model = SimpleNamespace(
            test_pipeline=SimpleNamespace(cached_views={'plain'}), dataset=self.dataset
        )
        keys = keys_of(target)
        self.given = Labels.unknown(keys)
        if given:
            own = Labels.of(keys[list(given)], np.array(list(given.values())), PERSON)
            self.given = self.given.updated(own)

    @staticmethod
    def segments(domain, rows, photos=()):
        return [
            SimpleNamespace(digest=f'{domain}{at}', length=1 if at in photos else 9, steps=row)
            for at, row in enumerate(rows.numpy())
        ]

    @staticmethod
    def dataset(recognizer, segments, views, what):
        return SimpleNamespace(features=[dict(plain=segment.steps) for segment in segments])

    def write(self, name, table):
        self.tables[name] = table

    def find(self, name, kind):
        return self.tables.get(name)

    read = find

    def embed_names(self):
        neck = self.recognizer.neck
        weights = torch.eye(WIDTH, neck.out_channels) / neck.scale[:WIDTH, None]
        self.write('embedding_map', LinearMap.of(weights, neck.centre[:WIDTH]))
        for name, rows in dict(names=self.world.names, vocabulary=self.world.words).items():
            self.write(name, Features(np.arange(len(rows)).astype(str), rows.numpy()))
        for domain in ('source', 'target'):
            table = self.tables[f'{domain}_features']
            rows = F.linear(torch.from_numpy(table.values), weights, neck.centre[:WIDTH])
            self.write(f'{domain}_embeddings', Features(table.keys, rows.numpy()))

    @torch.no_grad()
    def probabilities(self, videos):
        features, _ = self.recognizer.neck(videos.mT[..., None, None])
        return open_set_probabilities(self.recognizer.cls_head(features))

    def labels(self, videos):
        best = self.probabilities(videos).argmax(1)
        return torch.where(best == CLASSES, NONE_LABEL, best)


def source_only(world, videos, **options):
    stage = MemoryStage(world, videos, **options)
    auto.FitCues().run(stage)
    auto.FitSource().run(stage)
    return stage


def adapted(world, videos, given=None, **changed_steps):
    stage = source_only(world, videos, given=given)
    stage.embed_names()
    steps = dict(
        trust=auto.TrustNames(),
        link=auto.LinkNeighbours(),
        strangers=auto.FindStrangers(),
        weigh=auto.WeighEvidence(),
        refine=auto.RefineLabels(),
        fit=auto.FitHead(),
        rank=auto.RankForLabelling(),
    )
    for step in filter(None, (steps | changed_steps).values()):
        step.run(stage)
    return stage


def accuracy(stage, videos, answers):
    return float((stage.labels(videos) == answers).float().mean())


@pytest.mark.parametrize('recordings', [[8, 8, 8, 8], [0, 8, 8, 0], [20, 8, 4, 2], [0, 0, 12, 0]])
def test_adapting_gains_on_a_source_with_its_own_scenes_whatever_the_mix_of_classes(recordings):
    gains = []
    for seed in range(4):
        world = World(seed)
        world.source[:, :, :WIDTH] += world.noise(CLASSES, 2)[world.source_labels, None]
        videos, answers = world.target(np.repeat(range(CLASSES), recordings), signal=0.4)
        stages = adapted(world, videos), source_only(world, videos)
        gains.append(np.subtract(*(accuracy(stage, videos, answers) for stage in stages)))
    assert np.mean(gains) > 0.03


@pytest.mark.parametrize('most_anchors', [4096, 30])
def test_the_stored_head_gives_the_labels_that_were_handed_on(most_anchors):
    world = World()
    videos, answers = world.target([0, 1, 2, 3, *STRANGERS] * 3, signal=0.7)
    given = {at: int(answers[at]) for at in range(8)}
    stage = adapted(world, videos, given, link=auto.LinkNeighbours(most_anchors=most_anchors))
    fresh = NeighbourHead(CLASSES, stage.recognizer.neck.out_channels)
    fresh.load_state_dict(stage.recognizer.cls_head.state_dict())
    stage.recognizer.cls_head = fresh
    handed_on = stage.tables['labels']
    assert len(fresh.anchors) == min(most_anchors, len(videos))
    assert stage.labels(videos).tolist() == handed_on.labels.tolist()
    assert stage.probabilities(videos).amax(1) == pytest.approx(handed_on.confidence, abs=1e-3)


def test_a_name_is_trusted_as_far_as_it_describes_its_examples():
    world = World()
    videos, answers = world.target([0, 1, 2, 3] * 4)
    world.names = world.names[[0, 1, 3, 2]]
    stage = adapted(world, videos)
    trust = stage.tables['name_trust'].values
    assert trust[:2].min() > 0.9 and trust[2:].max() < 0.1
    assert accuracy(stage, videos, answers) == 1


@pytest.mark.parametrize('with_examples', [[], [0], [0, 1, 2]])
def test_a_class_needs_only_a_name(with_examples):
    world = World()
    kept = torch.isin(world.source_labels, torch.tensor(with_examples))
    world.source = world.source[kept]
    world.source_labels = world.source_labels[kept]
    videos, answers = world.target([0, 1, 2, 3] * 4)
    assert accuracy(adapted(world, videos), videos, answers) == 1


def test_a_new_class_with_a_meaningless_name_is_learned_from_a_few_labels():
    world = World()
    kept = world.source_labels < 3
    world.source = world.source[kept]
    world.source_labels = world.source_labels[kept]
    world.names = world.words[[0, 1, 2, 99]]
    videos, answers = world.target([0, 1, 2, 3] * 6)
    assert accuracy(adapted(world, videos, {3: 3, 7: 3}), videos, answers) == 1


@pytest.mark.parametrize('strangers', [0, 2, 16])
def test_strangers_get_none_whatever_their_share_and_so_do_new_kinds(strangers):
    world = World()
    videos, answers = world.target([0, 1, 2, 3] * 2 + [*STRANGERS] * strangers)
    stage = adapted(world, videos)
    assert accuracy(stage, videos, answers) == 1
    assert accuracy(stage, *world.target([0, 1, 2, 3, UNSEEN] * 4)) > 0.95


def test_a_lone_odd_video_is_no_sign_of_strangers_but_a_new_one_like_it_gets_none():
    world = World()
    videos, _ = world.target([0, 1, 2, 3] * 5, clips=1)
    odd, _ = world.target([30], clips=1)
    stage = adapted(world, torch.cat([videos, odd]))
    assert stage.tables['none_discount'].values < -5
    assert stage.labels(world.target([31], clips=1)[0]) == NONE_LABEL


def test_one_setting_moves_the_balance_of_none_and_one_turns_it_off():
    world = World()
    videos, _ = world.target([0, 1, 2, 3, *STRANGERS] * 2, signal=0.6)
    usual, keener, off = (
        adapted(world, videos, strangers=step).probabilities(videos)[:, -1].double()
        for step in (auto.FindStrangers(), auto.FindStrangers(bias=8), None)
    )
    assert keener.sum() > usual.sum() + 1 and (keener >= usual).all()
    assert off.max() < 1e-9


def misleading_target(world):
    """Half of the recordings of class 0 look more like class 1, but have something in common."""
    world.meanings[20] = 0.6 * world.meanings[1] + 0.8 * world.meanings[20]
    words = [0, 20, 1, 1, 2, 2, 3, 3] * 4
    videos, answers = world.target(words)
    return videos, torch.where(answers == NONE_LABEL, 0, answers)


def test_the_first_videos_to_label_correct_the_others():
    world = World()
    videos, answers = misleading_target(world)
    first = adapted(world, videos, strangers=None)
    order = first.given.positions(first.tables['to_label'].keys).tolist()
    assert sorted(order) == list(range(len(videos)))
    given = {at: int(answers[at]) for at in order[:20]}
    second = adapted(world, videos, given, strangers=None)
    others = order[20:]
    assert accuracy(first, videos[others], answers[others]) < 0.95
    assert accuracy(second, videos[others], answers[others]) == 1
    assert set(second.given.positions(second.tables['to_label'].keys)) == set(others)


def test_each_pick_leaves_the_least_variance_that_any_could():
    torch.manual_seed(0)
    points = F.normalize(torch.randn(20, 6), dim=1)
    is_given = torch.arange(20) < 2
    weights = torch.rand(20) * ~is_given

    def variance_left(rows):
        precision = torch.eye(6) + points[rows].T @ points[rows] / 0.3
        return weights @ (points @ precision.inverse() @ points.T).diag()

    known = [0, 1]
    for pick in most_telling(points, weights, is_given, 6):
        others = set(range(20)) - set(known)
        assert pick == min(others, key=lambda row: variance_left([*known, row]))
        known.append(pick)


def test_a_few_corrections_reach_the_videos_like_them():
    world = World()
    videos, answers = misleading_target(world)
    recording = list(range(1, len(videos), 32))
    assert accuracy(adapted(world, videos), videos[recording], answers[recording]) == 0
    stage = adapted(world, videos, dict.fromkeys(recording[:2], 0))
    assert accuracy(stage, videos[recording], answers[recording]) == 1


def test_labels_for_one_class_leave_the_others_alone():
    world = World()
    videos, answers = world.target([0, 1, 2, 3] * 8, signal=0.2)
    given = dict.fromkeys(torch.where(answers == 0)[0].tolist(), 0)
    rest = videos[answers > 0], answers[answers > 0]
    before = accuracy(adapted(world, videos), *rest)
    assert accuracy(adapted(world, videos, given), *rest) >= before - 0.01


def test_a_wrong_label_does_little_harm_and_stands_out():
    world = World()
    videos, answers = world.target([0, 1, 2, 3] * 8)
    given = {at: int(answers[at]) for at in range(12)} | {0: 1}
    stage = adapted(world, videos, given)
    assert accuracy(stage, videos[12:], answers[12:]) == 1
    belief = stage.tables['held_out'].values[range(12), list(given.values())]
    assert belief[0] < 0.1 and belief[1:].min() > 0.5


def test_a_few_labels_of_none_reach_strangers_that_words_cannot_tell():
    world = World()
    world.meanings[20] = world.meanings[0] + 0.7 * F.normalize(torch.randn(WIDTH), dim=0)
    videos, answers = world.target([0, 1, 2, 3, 20] * 6)
    assert NONE_LABEL not in adapted(world, videos).labels(videos)
    stage = adapted(world, videos, {at: int(answers[at]) for at in range(25)})
    assert accuracy(stage, videos, answers) > 0.95


def test_a_video_that_is_taken_out_of_training_changes_nothing():
    world = World()
    videos, _ = world.target([0, 1, 2, 3] * 3, signal=0.3)
    more = torch.cat([videos, world.target([1, 10, 10])[0]])
    withheld = dict.fromkeys(range(len(videos), len(more)), NO_LABEL)
    expected = adapted(world, videos).probabilities(videos)
    torch.testing.assert_close(adapted(world, more, withheld).probabilities(videos), expected)


@pytest.mark.parametrize('count', [1, 2])
def test_a_target_of_one_or_two_videos_works(count):
    world = World()
    videos, answers = world.target([2, 1][:count], clips=1)
    assert accuracy(adapted(world, videos), videos, answers) == 1


@pytest.mark.parametrize('photos', [(), (0,), range(0, 40, 4)])
@pytest.mark.parametrize('cue', ['appearance', 'motion', 'order'])
def test_the_cue_that_tells_the_classes_apart_is_used_even_beside_photos(cue, photos):
    def videos_of(labels):
        steps = 1 + 0.2 * torch.randn(len(labels), 4, WIDTH + MOTION_WIDTH)
        channels = slice(-CLASSES, None) if cue == 'motion' else slice(CLASSES)
        over_time = torch.tensor([-1, -1, 1, 1] if cue == 'order' else [1] * 4)
        steps[:, :, channels] += 1.5 * over_time[:, None] * F.one_hot(labels)[:, None]
        return steps

    world = World()
    world.source = videos_of(world.source_labels)
    world.source[list(photos), :, :] = world.source[list(photos)].mean(1, keepdim=True)
    world.source[list(photos), :, WIDTH:] = 0
    answers = torch.arange(CLASSES).repeat(10)
    videos = videos_of(answers)
    stage = source_only(world, videos, photos=photos)
    assert stage.record['facts']['cue_shares'][cue] > 0.8
    assert accuracy(stage, videos, answers) == 1


@pytest.mark.parametrize('peer', [StatA(), TransCLIP()])
def test_a_peer_beats_the_names_and_its_model_gives_its_own_probabilities(peer):
    world = World()
    videos, answers = world.target([0, 1, 2, 3] * 40, signal=0.25, clips=2)
    unused = dict.fromkeys(['trust', 'strangers', 'weigh'])
    stage = adapted(world, videos, link=auto.LinkNeighbours(neighbours=0), refine=peer, **unused)
    embeddings = torch.from_numpy(stage.tables['target_embeddings'].values)
    by_names = ((embeddings @ world.names.T).argmax(1) == answers).float().mean()
    assert accuracy(stage, videos, answers) > by_names + 0.02
    solved = peer.solve(embeddings, world.names).exp()
    torch.testing.assert_close(stage.probabilities(videos)[:, :-1], solved, atol=1e-3, rtol=0)


def test_ridge_fit_recovers_a_linear_map():
    torch.manual_seed(0)
    inputs = torch.randn(200, 5) + 3
    weights = torch.randn(2, 5)
    found, bias = ridge_fit(inputs, inputs @ weights.T + 1)
    torch.testing.assert_close(found, weights, atol=1e-2, rtol=0)
    assert bias == pytest.approx(1, abs=0.05)


def test_a_new_action_in_a_known_scene_does_not_take_the_scenes_label():
    world = World()
    scenes = world.noise(CLASSES, 1.5).repeat(12, 1)
    filmed = torch.arange(CLASSES).repeat(12)
    later = (filmed + 1) % CLASSES

    def videos(words):
        return world.steps(world.meanings[words] + scenes + world.noise(len(words), 0.4))

    stage = adapted(world, videos(filmed), strangers=None)
    assert stage.labels(videos(later)).equal(later)
    stage.recognizer.cls_head.reaches.zero_()
    assert (stage.labels(videos(later)) == filmed).float().mean() > 0.5
