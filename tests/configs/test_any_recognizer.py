"""Both methods on mmaction2's recognizers, changing only the model and its input shape."""

import shutil

import pytest
import torch
from mmengine.hub import get_config
from support import (
    CONFIGS,
    STOCK_TOOLS,
    stand_in,
    stand_in_options,
    tiny_3d,
    tiny_resnet,
    train,
    weights,
)

from mmi2v.errors import InputError
from mmi2v.models.recognizers.building import build_recognizer
from mmi2v.workflow.config.files import load_config, merge_options

PIXELS = dict(type='ActionDataPreprocessor', mean=[124, 116, 104], std=[58, 57, 57])
NARROW = dict(base_channels=8, pretrained=None)


def zoo(name, width, **backbone):
    model = get_config(f'mmaction::_base_/models/{name}.py').model
    model.merge(dict(backbone=backbone, cls_head=dict(in_channels=width)))
    return model


def tsn(backbone, width):
    head = dict(type='TSNHead', in_channels=width, average_clips='prob')
    return dict(type='Recognizer2D', backbone=backbone, cls_head=head, data_preprocessor=PIXELS)


def slowfast():
    slow, fast = dict(base_channels=16, depth=50), dict(base_channels=2, depth=50)
    return zoo(
        'slowfast_r50', 576, resample_rate=4, speed_ratio=4, slow_pathway=slow, fast_pathway=fast
    )


def videomae():
    backbone = dict(
        type='VisionTransformer', img_size=32, embed_dims=24, depth=1, num_heads=2, num_frames=8
    )
    head = dict(type='TimeSformerHead', in_channels=24, average_clips='prob')
    return dict(
        type='Recognizer3D',
        backbone=backbone,
        cls_head=head,
        data_preprocessor=dict(PIXELS, format_shape='NCTHW'),
    )


MODELS = dict(
    tsn=lambda: zoo('tsn_r50', 64, **tiny_resnet(pretrained=None)),
    tsm=lambda: zoo('tsm_r50', 512, depth=18, pretrained=None),
    resnet_i3d=lambda: zoo('i3d_r50', 256, with_cp=True, **NARROW),
    slowonly=lambda: zoo('slowonly_r50', 256, **NARROW),
    slowfast=slowfast,
    x3d=lambda: zoo('x3d', 432, gamma_d=0.5),
    swin=lambda: zoo(
        'swin_tiny', 24, arch=dict(embed_dims=12, depths=[2, 1], num_heads=[1, 2]), out_indices=(1,)
    ),
    videomae=videomae,
    mmpretrain=lambda: tsn(tiny_resnet('mmpretrain.ResNet'), 64),
    timm=lambda: tsn(dict(type='timm.test_resnet'), 96),
)


@pytest.mark.parametrize('method', ['omrs/i3d_e2h.py', 'dirp/i3d_u2h.py'])
@pytest.mark.parametrize('name', MODELS)
def test_a_method_trains_the_recognizer(clips, tmp_path, name, method):
    config = stand_in(method, clips, {'clip.frames': 8}, steps=3 if 'dirp' in method else 1)
    config.model = MODELS[name]()
    metrics = train(config, tmp_path)
    logged = metrics['stages'][metrics['final_stage']]['last_logged']
    assert ('intra' if 'dirp' in method else 'consistency') in logged and sum(
        metrics['stages'][metrics['final_stage']]['class_counts']
    ) == 7
    assert all(torch.isfinite(value).all() for value in weights(tmp_path / 'model.pth').values())


def test_tsm_with_another_clip_length_is_refused(clips, tmp_path):
    config = stand_in('dirp/i3d_u2h.py', clips)
    config.model = MODELS['tsm']()
    with pytest.raises(InputError, match='num_segments=8, but clip.frames is 4'):
        train(config, tmp_path)


def test_a_backbone_that_must_be_told_its_weights_gets_them(tmp_path):
    model = tiny_3d()
    model['backbone'] = dict(type='ResNet3dCSN', depth=50, pretrained=None, base_channels=4)
    saved = build_recognizer(model, 2, (32, 32)).backbone.state_dict()
    torch.save(saved, tmp_path / 'csn.pth')
    model['backbone']['pretrained'] = str(tmp_path / 'csn.pth')
    loaded = build_recognizer(model, 2, (32, 32)).backbone.state_dict()
    assert all(loaded[name].equal(saved[name]) for name in saved)


BASES = sorted(
    path.stem
    for path in (STOCK_TOOLS.parent / 'configs/_base_/models').glob('*.py')
    if not path.stem.startswith(('audio', 'bmn', 'bsn'))  # these are no RGB recognizers
)
REFUSALS = dict(tin_r50='tin_shift', tpn_slowonly_r50='aux_head_cfg', tpn_tsm_r50='aux_head_cfg')


@pytest.mark.every_config
@pytest.mark.parametrize('method', ['omrs', 'dirp'])
@pytest.mark.parametrize('base', BASES)
def test_each_of_mmactions_bases_trains_or_gives_its_reason(clips, tmp_path, base, method):
    bases = [f'mmaction::_base_/models/{base}.py', f'{CONFIGS}/_base_/methods/{method}.py']
    (tmp_path / 'mine.py').write_text(f'_base_ = {bases}\n')
    config = load_config(tmp_path / 'mine.py')
    options = stand_in_options(config, clips, steps=1, batch=2)
    for key in ('pretrained', 'init_cfg'):
        options.pop(f'model.backbone.{key}', None)
        if key in config.model.backbone:
            config.model.backbone[key] = None
    # Random weights on so few pixels would explode at any real rate.
    options |= {'optim_wrapper.optimizer.lr': 0.0, 'report': False, 'val_cfg': None}
    options |= {'data.target': str(clips / 'target/000.mp4'), 'train_cfg.warm_start_epochs': 0}
    options['clip'] = dict(frames=16, size=112) if 'c3d' in base else dict(frames=8, size=32)
    merge_options(config, options)
    if method == 'omrs':
        config.stages.frames = None
        config.stages.select.samples.pseudo.labels_from = str(clips / 'answers.csv')
    if base in REFUSALS:
        with pytest.raises(InputError, match=REFUSALS[base]):
            train(config, tmp_path / 'run')
        if base == 'tin_r50':
            return
        config.model.neck.aux_head_cfg = None
        config.clip.size = 64
    metrics = train(config, tmp_path / 'run')
    logged = metrics['stages'][metrics['final_stage']]['last_logged']
    assert ('intra' if method == 'dirp' else 'consistency') in logged
    shutil.rmtree(tmp_path / 'run')  # the checkpoints are large
