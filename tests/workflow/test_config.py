import pytest
from support import CONFIGS, saved, stand_in, train

from mmi2v.errors import InputError
from mmi2v.workflow.config.files import load_config, merge_options
from mmi2v.workflow.config.resolving import resolve

OMRS, DIRP = 'omrs/i3d_b2u.py', 'dirp/i3d_u2h.py'


def resolved(name, options=None):
    config = load_config(CONFIGS / name)
    merge_options(config, options)
    return resolve(config)


def inheriting(tmp_path, name, body):
    (tmp_path / 'mine.py').write_text(f"_base_ = '{CONFIGS / name}'\n\n{body}\n")
    return tmp_path / 'mine.py'


def test_an_ablation_sets_one_objective_to_none(tmp_path):
    stages = resolved(
        inheriting(tmp_path, OMRS, 'stages = dict(frames=dict(objectives=dict(poc=None)))')
    ).stages
    assert list(stages['frames'].objectives) == ['source', 'bnm']


def test_model_and_load_from_change_both_video_stages_and_not_frames():
    stages = resolved(
        OMRS, {'model.backbone.norm_eval': True, 'load_from': 'zoo.pth'}
    ).stages.values()
    assert [(s.model['backbone'].get('norm_eval'), s.load_from) for s in stages] == [
        (None, None),
        *[(True, 'zoo.pth')] * 2,
    ]


def test_flags_reach_every_stage():
    flags = {
        'optim_wrapper.type': 'AmpOptimWrapper',
        'val_cfg': None,
        'stages.select.val_cfg.times': 2,
    }
    run = resolved(
        OMRS,
        flags | {'stages.frames.optim_wrapper.type': 'OptimWrapper', 'auto_scale_lr.enable': True},
    )
    for stage in run.stages.values():
        assert stage.optim_wrapper['type'] == 'AmpOptimWrapper' and stage.val_cfg is None
        assert stage.auto_scale_lr['enable']
    assert run.seed == 0


def test_source_only_keeps_the_first_stages_model_and_schedule():
    (name, stage), full = (
        *resolved(OMRS, {'source_only': True}).stages.items(),
        resolved(OMRS).stages['frames'],
    )
    assert (name, list(stage.objectives), stage.model['cls_head']['outliers']) == (
        'frames',
        ['source'],
        False,
    )
    assert (stage.train_cfg, stage.samples, stage.model['backbone']) == (
        full.train_cfg,
        full.samples,
        full.model['backbone'],
    )


@pytest.mark.parametrize(
    'name', [OMRS, 'omrs/ablations/bnm_e2h.py', 'dirp/ablations/k1_speed_u2h.py', 'recipes/auto.py']
)
def test_a_written_config_means_the_same(tmp_path, name):
    again = resolved(saved(load_config(CONFIGS / name), tmp_path / 'config.py'))
    assert again == resolved(name) and list(again.stages) == list(resolved(name).stages)


@pytest.mark.parametrize(
    'name, key, value, message',
    [
        (OMRS, 'optim_wraper.type', 'x', "Did you mean 'optim_wrapper'"),
        (OMRS, 'optim_wrapper.optimizer.lrr', 1, "Did you mean 'lr'"),
        (OMRS, 'optim_wrapper.clip_grad.clip_val', 1, "Did you mean 'clip_value'"),
        (OMRS, 'train_cfg.max_epoch', 1, "Did you mean 'max_epochs'"),
        (OMRS, 'data.sorce', 'x', "Did you mean 'source'"),
        (OMRS, 'model.backbone.pretraned', None, "Did you mean 'pretrained'"),
        (OMRS, 'model.cls_head.type', 'I3dHead', "Did you mean 'I3DHead'"),
        (OMRS, 'stages.frames.objectives.pocc', None, "removes nothing. Did you mean 'poc'"),
        (OMRS, 'stages.frames.objectives.consistency', None, 'removes nothing'),
        (OMRS, 'stages.select.objectives.poc', None, 'removes nothing'),
        (OMRS, 'stages.fixmach', None, "Did you mean 'fixmatch'"),
        (OMRS, 'stages.frmes.objectives.poc', None, "Did you mean 'frames'"),
        (OMRS, 'stages.frames.objectives.bnm.weight', 1, "Did you mean 'loss_weight'"),
        (OMRS, 'objectives.poc', None, 'stages.frames.objectives.poc'),
        (OMRS, 'samples.source.global_batch_size', 8, 'stages.frames.samples.source'),
        (OMRS, 'stages.select', None, "'fixmatch' needs 'select' before it"),
        (OMRS, 'stages.select.custom_hooks.0.shar', 0.8, "Did you mean 'share'"),
        (OMRS, 'train_dataloader.batch_size', 8, 'global_batch_size'),
        (OMRS, 'default_hooks.checkpoint.save_best', 'auto', 'would leak'),
        (OMRS, 'default_hooks.sync.type', 'SyncBuffersHook', "can't be used"),
        ('recipes/auto.py', 'stages.adpat.train_cfg.max_iters', 4, "Did you mean 'adapt'"),
        (DIRP, 'default_hooks.ema.type', 'EMAHook', "can't be used"),
        (DIRP, 'num_workers', -1, 'num_workers'),
        (DIRP, 'name_model.type', 'NameMatcher', 'no step here takes it'),
        (DIRP, 'steps.extra.type', 'Trian', "Did you mean 'Train'"),
        (DIRP, 'objectives.intar.neighbours', 3, "Did you mean 'intra'"),
        (DIRP, 'objectives.weak', None, 'removes nothing'),
        (DIRP, 'samples.target.batch_size', 3, "Did you mean 'global_batch_size'"),
        (DIRP, 'branches.weak.pipeline.1.scales', 1, "Did you mean 'scale'"),
        (DIRP, 'branches.weak.samples', 'targt', "Did you mean 'target'"),
        (DIRP, 'run_stage', 'trian', "Did you mean 'train'"),
        (DIRP, 'randomness.seed', 'x', 'randomness.seed'),
        (DIRP, 'log_level', 'LOUD', 'log_level'),
        ('dirp/resnet_i3d_u2h.py', 'model.backbone.norm_evel', True, "Did you mean 'norm_eval'"),
    ],
)
def test_a_key_that_nothing_reads_is_an_error(name, key, value, message):
    with pytest.raises(InputError, match=message):
        resolved(name, {key: value})


def test_a_mistyped_key_is_found_by_file_and_line(tmp_path):
    path = inheriting(tmp_path, DIRP, 'objectives = dict(\n    intra=dict(neighbors=3),\n)')
    with pytest.raises(InputError, match=f"{path}:4: objectives.intra.neighbors .* 'neighbours'"):
        resolved(path)
    with pytest.raises(InputError, match='^clip.samples is read by nothing'):
        resolved(DIRP, {'clip.samples': 1})


@pytest.mark.parametrize(
    'options, message',
    [
        ({'stages.fixmatch.objectives.consistency.threshold': 90}, 'threshold must be from 0 to 1'),
        ({'stages.select.custom_hooks.0.criterion': 'lcp'}, "Did you mean 'lpc'"),
        ({'stages.select.custom_hooks.0.branch': 'psuedo'}, "Did you mean 'pseudo'"),
        ({'model.cls_head.in_channels': 99}, "stage 'select' can't take 4 frames"),
        ({'model.backbone.pretrained': 'weights/rgb_imagenet.pt'}, 'Get it from .* Put it at'),
        ({'stages.frames.optim_wrapper.paramwise_cfg.custom_keys.bakbone': {}}, "mean 'backbone'"),
        ({'stages.select.start_from': 'frames'}, "start_from='frames' doesn't fit"),
        ({'stages.select.samples.pseudo.global_batch_size': 0}, 'is 0, but must be a whole number'),
        ({'stages.frames.model.backbone.with_cp': True}, 'resnet.py requires `not with_cp`'),
        ({'train_cfg.max_epochs': 2}, 'one of max_epochs and max_iters'),
        (
            {'data.target': 'data/b2u/target.csv'},
            'is missing. Run `python tools/prepare_data.py b2u`',
        ),
    ],
)
def test_a_fault_in_any_stage_is_reported_before_the_first_starts(
    shapes, tmp_path, options, message
):
    with pytest.raises(InputError, match=message):
        train(stand_in(OMRS, shapes, options), tmp_path / 'run')
    assert not (tmp_path / 'run').exists()


def test_stages_may_replace_an_inherited_value_but_not_hide_one_that_was_just_set(tmp_path):
    rates = {f'stages.{name}.optim_wrapper.optimizer.lr': 7.0 for name in ('select', 'fixmatch')}
    config = load_config(CONFIGS / 'omrs/i3d_e2h.py')
    merge_options(config, rates | {'optim_wrapper.clip_grad.clip_value': float('inf')})
    assert resolved(saved(config, tmp_path / 'config.py')) == resolve(config)
    with pytest.raises(InputError, match='changes no stage'):
        resolved('omrs/i3d_e2h.py', rates | {'optim_wrapper.optimizer.lr': 9.0})


@pytest.mark.parametrize(
    'name, steps, message',
    [
        (OMRS, 'RenderClip', 'choose its frames first'),
        (OMRS, 'SampleClip', 'must end in RenderClip'),
        (OMRS, 'SampleClip RenderClip ShuffleClip', 'has no effect'),
        ('recipes/omrs-small.py', 'SampleClip RandAugmentClip ReadFeatures', 'has no effect'),
    ],
)
def test_a_pipeline_in_the_wrong_order_stops_before_any_stage(
    shapes, tmp_path, name, steps, message
):
    options = {'stages.fixmatch.branches.strong.pipeline': [dict(type=s) for s in steps.split()]}
    with pytest.raises(InputError, match=message):
        train(stand_in(name, shapes, options), tmp_path)
    assert not (tmp_path / 'frames').exists()


def test_a_warm_start_that_takes_the_whole_run_is_refused(clips, tmp_path):
    with pytest.raises(InputError, match='would never run'):
        train(stand_in(DIRP, clips, steps=2), tmp_path)
