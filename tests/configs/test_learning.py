"""The models really learn time: on these videos, nothing else tells the classes apart."""

import pytest
import torch
from support import CONFIGS, stand_in, tiny_3d, train

from mmi2v.workflow.config.files import load_config, merge_options


def recipe(name, data, options=None):
    """A recipe as shipped, but for its frozen image model, which is small and random here."""
    config = load_config(CONFIGS / f'recipes/{name}.py')
    paths = {f'data.{key}': str(data / key) for key in ('source', 'target')}
    random = {'model.backbone.pretrained': None, 'model.backbone.architecture': 'test_resnet'}
    merge_options(
        config, paths | random | {'data.answers': str(data / 'answers.csv'), 'clip.size': 64}
    )
    if name == 'auto':
        config.stages.source.name_model = None
    merge_options(config, {'report': False, 'val_cfg': None, **(options or {})})
    return config


def without_flips(config):
    """A mirror would turn `left` into `right`."""
    levels = [config, *(stage for stage in config.get('stages', {}).values() if stage)]
    for branch in (branch for level in levels for branch in level.get('branches', {}).values()):
        for step in branch.pipeline:
            for one in [step, *(one for view in step.get('views', {}).values() for one in view)]:
                if one['type'] == 'FlipClip':
                    one['probability'] = 0.0
    return config


def given_labels(motions):
    return {
        'stages.frames': None,
        'stages.select.samples.pseudo.labels_from': str(motions / 'answers.csv'),
    }


def test_auto_learns_motion(motions, tmp_path):
    assert train(recipe('auto', motions), tmp_path)['top1'] > 0.9


def test_dirp_small_learns_motion(motions, tmp_path):
    assert train(recipe('dirp-small', motions), tmp_path)['top1'] > 0.8


def test_omrs_smalls_video_stages_learn_order_from_pseudo_labels(motions, tmp_path):
    stages = train(recipe('omrs-small', motions, given_labels(motions)), tmp_path)['stages']
    assert stages['select']['top1'] > 0.9 and stages['fixmatch']['top1'] > 0.8


def test_omrs_video_stages_learn_order_from_pixels(motions, tmp_path):
    options = given_labels(motions) | {
        'clip.frames': 6,
        'optim_wrapper.optimizer.lr': 0.05,
        'stages.fixmatch.objectives.consistency.threshold': 0.95,
    }
    config = without_flips(stand_in('omrs/i3d_e2h.py', motions, options, steps=120, batch=8))
    config.model = tiny_3d(conv1_kernel=(3, 5, 5))
    stages = train(config, tmp_path)['stages']
    assert stages['select']['top1'] > 0.9 and stages['fixmatch']['top1'] > 0.8


@pytest.mark.parametrize('seen', ['one frame', 'video', 'flow'])
def test_dirp_learns_motion_where_a_single_frame_is_at_chance(motions, tmp_path, seen):
    options = {
        'clip.frames': 1 if seen == 'one frame' else 6,
        'train_cfg.warm_start_epochs': 10,
        'optim_wrapper.optimizer.lr': 0.05,
        'objectives.intra.loss_weight': 1.0,
        'test_pipeline.0.mode': 'consecutive',
    }
    name = 'dirp/i3d_two_stream_u2h.py' if seen == 'flow' else 'dirp/i3d_u2h.py'
    config = without_flips(stand_in(name, motions, options, steps=160, batch=8))
    config.model = tiny_3d(conv1_kernel=(3, 5, 5))
    if seen == 'flow':  # with the RGB stream blind, only the flow stream can tell
        config.model.data_preprocessor.std = [torch.inf] * 3
        config.objectives.update(cross_modal=None, intra=None)
    top1 = train(config, tmp_path)['top1']
    assert top1 < 0.45 if seen == 'one frame' else top1 > 0.8
