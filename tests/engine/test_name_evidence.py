import json
import shutil

import open_clip
import pytest
import torch
import torch.nn.functional as F
from mmi2v.engine.hooks.name_evidence import reweigh, told_apart
from safetensors.torch import save_file
from support import rows, stand_in, train

from mmi2v.errors import InputError
from mmi2v.fileio.decode import VideoFile, read_image, resize
from mmi2v.models import NameMatcher
from mmi2v.models.name_matcher import as_words

SETTING = 'stages.source.name_model'


@pytest.fixture(scope='module')
def tiny_clip(shapes, tmp_path_factory):
    """Stands in for pretraining: a small CLIP that is taught the drawn shapes' names."""
    folder, tower = tmp_path_factory.mktemp('clip'), dict(width=32, layers=1)
    sizes = dict(
        embed_dim=16,
        vision_cfg=dict(tower, image_size=32, patch_size=8, head_width=16),
        text_cfg=dict(tower, heads=2, context_length=16, vocab_size=49408),
    )
    (folder / 'tiny.json').write_text(json.dumps(sizes))
    open_clip.add_model_config(folder / 'tiny.json')

    examples = [(read_image(path, 256), path.parent.name) for path in shapes.glob('source/*/*')]
    for row in rows(shapes / 'answers.csv'):
        if (path := shapes / 'target' / row['path']).exists():
            examples += [(frame, row['label']) for frame in VideoFile(path).frames(None, 256)]
    classes = sorted({name for _, name in examples})
    pixels = torch.stack([torch.tensor(resize(_square(one), 32, 32)) for one, _ in examples])
    labels = torch.tensor([classes.index(name) for _, name in examples])

    torch.manual_seed(0)
    matcher = NameMatcher(architecture='tiny')
    matcher.model.text_projection.data.normal_()
    names = matcher.classifier(classes)
    optimizer = torch.optim.Adam(matcher.model.visual.requires_grad_().parameters(), 3e-3)
    for _ in range(300):
        frames = pixels.movedim(-1, 1)[:, :, None]
        optimizer.zero_grad()
        F.cross_entropy(matcher.encode(frames)[:, 0] @ names.T, labels).backward()
        optimizer.step()
    save_file(matcher.model.state_dict(), folder / 'tiny.safetensors')
    return dict(
        type='NameMatcher', pretrained=str(folder / 'tiny.safetensors'), architecture='tiny'
    )


def _square(frame):
    top, left = ((side - min(frame.shape[:2])) // 2 for side in frame.shape[:2])
    return frame[top : len(frame) - top, left : frame.shape[1] - left]


def handed_on(data, work, name_model):
    """The source model learns nothing, and the refiner follows its guesses."""
    config = stand_in('recipes/auto.py', data, {'optim_wrapper.optimizer.lr': 0.0})
    config.stages.source.name_model = name_model
    config.stages.source.custom_hooks[1].update(sharpness=0.0, neighbours=0, rarity=0.0)
    train(config, work)
    return {row['path']: row['label'] for row in rows(work / 'source/pseudo_labels.csv')}


def test_names_label_what_the_source_model_cannot(shapes, tiny_clip, tmp_path):
    answers = {row['path']: row['label'] for row in rows(shapes / 'answers.csv')}
    assert handed_on(shapes, tmp_path, tiny_clip).items() <= answers.items()
    assert 'Using 4 of 4 class names' in (tmp_path / 'train.log').read_text()
    assert len(set(handed_on(shapes, tmp_path, None).values())) == 1


def test_misleading_names_change_nothing(shapes, tiny_clip, tmp_path):
    data = shutil.copytree(shapes, tmp_path / 'data', ignore=shutil.ignore_patterns('source'))
    folders = sorted((shapes / 'source').iterdir())
    for folder, other in zip(folders, folders[1:] + folders[:1], strict=True):
        shutil.copytree(folder, data / 'source' / other.name)
    assert handed_on(data, tmp_path / 'with', tiny_clip) == handed_on(data, tmp_path / 'no', None)
    assert 'Using 0 of 4 class names' in (tmp_path / 'with/train.log').read_text()


def test_source_only_needs_no_name_model(shapes, tmp_path):
    absent = dict(type='NameMatcher', pretrained=str(tmp_path / 'absent.safetensors'))
    config = stand_in('recipes/auto.py', shapes, {SETTING: absent, 'source_only': True})
    assert list(train(config, tmp_path / 'run')['stages']) == ['source']


def test_only_the_default_weights_may_be_out_of_reach(shapes, tmp_path, monkeypatch):
    monkeypatch.setattr('huggingface_hub.constants.HF_HUB_CACHE', str(tmp_path / 'empty'))
    assert len(handed_on(shapes, tmp_path / 'run', dict(type='NameMatcher'))) == 11
    assert "The classes' names are not used" in (tmp_path / 'run/train.log').read_text()
    with pytest.raises(InputError, match='fetch w.safetensors from https://huggingface.co/a/b'):
        mine = dict(type='NameMatcher', pretrained='hf://a/b/w.safetensors')
        handed_on(shapes, tmp_path / 'mine', mine)


@pytest.mark.parametrize(
    'options, message',
    [
        ({f'{SETTING}.architecture': 'tinyy'}, "Did you mean 'tiny'"),
        ({'stages.source.custom_hooks': []}, 'name_model is read by nothing'),
        ({'clip.frames': 8}, 'Did you mean feature_cache.steps'),
    ],
)
def test_a_mistake_stops_before_any_stage(shapes, tiny_clip, tmp_path, options, message):
    with pytest.raises(InputError, match=message):
        train(stand_in('recipes/auto.py', shapes, {SETTING: dict(tiny_clip), **options}), tmp_path)
    assert not (tmp_path / 'source').exists()


@pytest.mark.parametrize(
    'labels, chosen, expected',
    [
        ('000111222', '000111222', [[0, 1], [0, 2], [1, 2]]),
        ('000111222', '000112222', [[0, 1], [0, 2]]),  # one confusion
        ('000111222333', '000111333333', [[0, 1], [0, 3], [1, 3]]),
        ('000111222333', '000333333333', []),  # 3 takes too many
        ('00011122', '00011122', [[0, 1]]),  # too few examples
    ],
)
def test_names_must_find_their_own_examples_and_never_confuse_them(labels, chosen, expected):
    labels, chosen = (torch.tensor([int(one) for one in text]) for text in (labels, chosen))
    pairs = told_apart(2 * F.one_hot(chosen, int(labels.max()) + 1) + F.one_hot(labels), labels)
    assert pairs.equal(pairs.T) and pairs.triu().nonzero().tolist() == expected


def test_probability_moves_only_between_the_best_class_and_those_paired_with_it():
    guesses = torch.tensor([[0.4, 0.25, 0.35], [0.1, 0.3, 0.6]])
    logits = torch.tensor([1.0, 6.4, 99.0]).log().expand(2, 3)
    pairs = torch.tensor([[0, 1, 0], [1, 0, 0], [0, 0, 0]]).bool()
    expected = torch.tensor([[0.13, 0.52, 0.35], [0.1, 0.3, 0.6]])
    torch.testing.assert_close(reweigh(guesses, logits, pairs), expected)


@pytest.mark.parametrize(
    'name', ['ApplyEyeMakeup', 'apply_eye_makeup', '03_Apply-eye  makeup', '1.APPLY EYE MAKEUP']
)
def test_folder_names_become_words(name):
    assert as_words(name) == 'apply eye makeup'
