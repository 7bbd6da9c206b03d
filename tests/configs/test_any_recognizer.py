"""Both methods on mmaction2's recognizers, changing only the model and its input shape."""

import pytest
import torch
from mmengine.hub import get_config
from support import CONFIGS, stand_in, tiny_resnet, train, weights

from mmi2v.errors import InputError
from mmi2v.workflow.config.files import load_config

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


def test_a_config_inherits_its_model_from_mmaction(tmp_path):
    bases = [
        'mmaction::_base_/models/slowonly_r50.py',
        f'{CONFIGS}/_base_/methods/omrs.py',
        f'{CONFIGS}/_base_/data/s2u.py',
    ]
    (tmp_path / 'mine.py').write_text(f'_base_ = {bases}\nclip = dict(frames=8)\n')
    assert load_config(tmp_path / 'mine.py').model.backbone.type == 'ResNet3dSlowOnly'
