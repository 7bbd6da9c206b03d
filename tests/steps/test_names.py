"""Class names, from their words to whole runs with tiny random models."""

import json
import shutil

import pytest
import torch
from support import rows, stand_in, tiny_xclip, train, with_names

import mmi2v
from mmi2v.errors import InputError
from mmi2v.models import NameMatcher
from mmi2v.models.names.prompts import as_gerund, as_words
from mmi2v.stages.files import load_arrays

AUTO = 'recipes/auto.py'


def table(work, name):
    return load_arrays(next(work.glob(f'source/**/*{name}.npz')))


@pytest.mark.parametrize('name', ['horse_riding', 'HorseRiding', '03-horse-riding', 'HORSE RIDING'])
def test_a_name_reads_the_same_however_it_is_typed(name):
    assert as_words(name) == 'horse riding'


@pytest.mark.parametrize(
    'phrase, expected',
    [
        ('kick ball', 'kicking ball'),
        ('run', 'running'),
        ('dive', 'diving'),
        ('horse riding', 'horse riding'),
        ('archery', 'archery'),
        ('c07', 'c07'),
        ('', ''),
    ],
)
def test_a_verb_becomes_a_gerund_only_if_that_is_a_word(phrase, expected):
    assert as_gerund(phrase, {'kicking', 'running', 'diving', 'horsing'}) == expected


def test_names_alone_train_a_model_that_predicts_its_own_rows(shapes, tmp_path):
    names = tmp_path / 'names.txt'
    names.write_text('cross\ndisc: a filled circle\nring\ntriangle\n')
    work = tmp_path / 'run'
    train(stand_in(AUTO, shapes, with_names() | {'data.source': str(names)}), work)
    matcher = NameMatcher(**tiny_xclip())
    embedded = torch.from_numpy(table(work, 'names')['values'])
    assert embedded[1].equal(matcher.embed_class('disc', 'a filled circle'))
    assert not embedded[1].equal(matcher.embed_class('disc'))
    lengths = torch.from_numpy(table(work, 'target_embeddings')['values']).norm(dim=1)
    assert lengths == pytest.approx(1, abs=1e-4)

    written = rows(work / 'predictions.csv')
    handed_on = rows(work / 'source/pseudo_labels.csv')
    assert [row['label'] or 'none' for row in written] == [row['label'] for row in handed_on]
    for row, again in zip(written, mmi2v.predict(work, shapes / 'target'), strict=True):
        assert (again.label or '', again.confidence) == (row['label'], float(row['confidence']))
    assert len(rows(work / 'to_label.csv')) == len(written)


def test_another_backbone_can_have_its_names_read_by_an_open_clip_file(shapes, tmp_path):
    import open_clip

    vision = dict(image_size=32, layers=1, width=64, patch_size=16)
    text = dict(context_length=77, vocab_size=49408, width=32, heads=1, layers=1)
    config = tmp_path / 'tiny-clip.json'
    config.write_text(json.dumps(dict(embed_dim=16, vision_cfg=vision, text_cfg=text)))
    open_clip.add_model_config(config)
    torch.save(open_clip.create_model('tiny-clip').state_dict(), tmp_path / 'clip.pth')
    name_model = dict(
        type='NameMatcher', pretrained=str(tmp_path / 'clip.pth'), architecture='tiny-clip'
    )
    options = {'model.backbone.architecture': 'test_resnet', 'stages.source.name_model': name_model}
    train(stand_in(AUTO, shapes, options), tmp_path / 'run')

    features, embeddings, estimate = (
        table(tmp_path / 'run', name)
        for name in ('target_features', 'target_embeddings', 'embedding_map')
    )
    estimated = features['values'] @ estimate['weights'].T + estimate['bias']
    assert embeddings['values'].shape == (11, 16)
    assert (estimated * embeddings['values']).sum(1) == pytest.approx(1, abs=0.05)


@pytest.mark.parametrize(
    'recipe, options',
    [
        ('auto', {'stages.source.steps.strangers': None, 'feature_cache.steps': 2}),
        ('auto', {'model.backbone.others.resnet.architecture': 'test_resnet'}),
        ('transclip', {}),
    ],
)
def test_a_documented_setting_gives_a_model_that_keeps_its_labels(
    shapes, tmp_path, recipe, options
):
    train(stand_in(f'recipes/{recipe}.py', shapes, with_names() | options), tmp_path)
    written, handed_on = (
        rows(tmp_path / name) for name in ('predictions.csv', 'source/pseudo_labels.csv')
    )
    assert [row['label'] or 'none' for row in written] == [row['label'] for row in handed_on]
    for row, expected in zip(written, handed_on, strict=True):
        assert float(row['confidence']) == pytest.approx(float(expected['confidence']), abs=2e-3)


def test_a_class_with_neither_examples_nor_a_name_model_is_refused(shapes, tmp_path):
    data = shutil.copytree(shapes, tmp_path / 'data')
    (data / 'source/star').mkdir()
    with pytest.raises(InputError, match="'star' has none"):
        train(stand_in(AUTO, data), tmp_path / 'run')


def test_a_source_only_model_is_the_first_stages_whatever_the_target(shapes, clips, tmp_path):
    train(stand_in(AUTO, shapes), tmp_path / 'whole')
    options = {'source_only': True, 'data.target': str(clips / 'target'), 'data.answers': None}
    train(stand_in(AUTO, shapes, options), tmp_path / 'alone')
    whole, alone = (
        torch.load(tmp_path / run / 'source/model.pth')['state_dict'] for run in ('whole', 'alone')
    )
    assert all(whole[name].equal(alone[name]) for name in whole if name.startswith('cls_head'))
    assert whole['cls_head.fc_cls.weight'].any()
