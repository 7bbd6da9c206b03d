"""Our parts under mmengine's own Runner, and mmaction2's own scripts."""

import json
import os
import runpy
import subprocess
import sys
from pathlib import Path

import pytest
import torch
from mmengine.runner import Runner
from plain_support import stock_config
from support import CONFIGS, STOCK_TOOLS, stand_in, tiny_3d, tiny_resnet, train

from mmi2v.errors import InputError
from mmi2v.models.recognizers.building import build_recognizer
from mmi2v.upstream.checkpoints import read_checkpoint
from mmi2v.workflow.config.files import load_config, merge_options

SIZE = dict(frames=4, size=32)


def shrink(level, files):
    if isinstance(level, dict):
        if level.get('type') == 'OpenVideo':
            level['clip'] = dict(SIZE, frames=1 if level['clip'].get('frames', 1) == 1 else 4)
        for key in level.keys() & {'ann_file', 'data'}:
            level[key] = files[os.path.basename(level[key])]
        if 'num_workers' in level:
            level['num_workers'] = 0
        level = list(level.values())
    if isinstance(level, list):
        for part in level:
            shrink(part, files)


def plain(name, clips, lists, batch=4):
    config = load_config(CONFIGS / f'plain/{name}.py')
    files = {path.name: str(path) for path in lists.iterdir()} | dict(photos=str(clips / 'source'))
    files['target_test.txt'] = files['pseudo_labels.txt'] = files['target.txt']
    shrink([config.train_dataloader, config.val_dataloader, config.test_dataloader], files)
    if name == 'omrs_frames':
        config.model.recognizer.backbone = tiny_resnet()
        config.model.recognizer.cls_head.in_channels = 64
    else:
        config.model.recognizer = tiny_3d()
    config.model.recognizer.cls_head.update(num_classes=4)
    sizes = config.train_dataloader.sampler.batch_sizes
    sizes.update(dict.fromkeys(sizes, batch))
    config.train_dataloader.batch_size = batch * len(sizes)
    config.train_cfg.update({key: 2 for key in config.train_cfg if key.startswith('max_')})
    config.default_hooks.logger.interval = 1
    config.randomness = dict(seed=0)
    return config


def stock_script(name, config, work, monkeypatch, *arguments):
    config.dump(work / 'mine.py')
    options = [work / 'mine.py', *arguments, '--work-dir', work]
    monkeypatch.setattr('sys.argv', [name, *map(str, options)])
    runpy.run_path(STOCK_TOOLS / name, run_name='__main__')


def logged(work):
    lines = sorted(work.glob('*/vis_data/scalars.json'))[0].read_text().splitlines()
    return [json.loads(line) for line in lines]


@pytest.mark.parametrize(
    'name, staged, stage, options',
    [
        ('omrs_frames', 'omrs/i3d_e2h.py', 'frames', {'stages.select': None}),
        ('omrs_select', 'omrs/i3d_e2h.py', 'select', {'stages.frames': None}),
        ('fixmatch', 'omrs/i3d_e2h.py', 'fixmatch', {'stages.frames': None, 'stages.select': None}),
        ('dirp', 'dirp/i3d_u2h.py', 'train', {'train_cfg.warm_start_epochs': 0}),
    ],
)
def test_the_first_step_has_the_staged_forms_losses(
    clips, lists, tmp_path, monkeypatch, name, staged, stage, options
):
    config = plain(name, clips, lists)
    whole = stand_in(staged, clips, options, steps=1)
    whole.model = tiny_3d()
    level = whole.stages[stage] if 'stages' in whole else whole
    if stage in ('frames', 'select'):
        whole.stages.fixmatch = None
    for samples in level.samples.values():
        if 'labels_from' in samples:
            samples.labels_from = str(lists / 'marked.csv')
    if name == 'fixmatch':
        level.objectives.consistency.threshold = config.model.objectives.consistency.threshold = 0.0
    if name == 'dirp':
        config.train_cfg.warm_start_epochs = 0
    start = build_recognizer(config.model.recognizer, 4, (32, 32))
    torch.nn.init.normal_(start.cls_head.fc_cls.weight)
    torch.save(dict(state_dict=start.state_dict()), tmp_path / 'start.pth')
    level.load_from = config.load_from = str(tmp_path / 'start.pth')

    train(whole, tmp_path / 'staged')
    stock_script('train.py', config, tmp_path, monkeypatch)
    expected = json.loads((tmp_path / 'staged' / stage / 'stage.json').read_text())['history'][0]
    first = logged(tmp_path)[0]
    # The predictor of `intra` starts from other random weights.
    for objective in config.model.objectives.keys() - {'intra'}:
        assert first[objective] == pytest.approx(expected[objective], rel=1e-3)
    assert first['loss'] == pytest.approx(sum(first[key] for key in config.model.objectives))
    assert 0 <= logged(tmp_path)[-1]['top1'] <= 1

    if name == 'omrs_select':
        chosen, rest = (
            (tmp_path / f'{n}.txt').read_text().splitlines() for n in ('selected', 'rest')
        )
        assert sorted(chosen + rest) == (lists / 'target.txt').read_text().splitlines()
        assert sorted(line[-1] for line in chosen) == list('0123')
    if name == 'omrs_frames':
        config.test_evaluator.out_file_path = str(tmp_path / 'pseudo.txt')
        stock_script('test.py', config, tmp_path, monkeypatch, tmp_path / 'iter_2.pth')
        assert len((tmp_path / 'pseudo.txt').read_text().splitlines()) == 7


def test_dirp_passes_its_warm_start_on_two_processes_and_resumes(clips, lists, tmp_path):
    config = plain('dirp', clips, lists, batch=2)
    config.train_cfg.warm_start_epochs = 1
    config.dump(tmp_path / 'mine.py')
    launch = ['-m', 'torch.distributed.run', '--standalone', '--local-addr=127.0.0.1']
    script = [STOCK_TOOLS / 'train.py', tmp_path / 'mine.py', '--work-dir', tmp_path]
    command = [sys.executable, *launch, '--nproc-per-node=2', *script, '--launcher', 'pytorch']
    subprocess.run(command, check=True, capture_output=True)
    assert ['intra' in record for record in logged(tmp_path)[:4]] == [False, False, True, True]

    merge_options(config, {'train_cfg.max_epochs': 3, 'resume': True, 'work_dir': str(tmp_path)})
    config.train_dataloader = plain('dirp', clips, lists).train_dataloader
    runner = Runner.from_cfg(config)
    runner.train()
    assert read_checkpoint(tmp_path / 'epoch_3.pth')['meta']['iter'] == 6
    assert runner.model.memory.banks['rgb']['weak'].written.all()


def with_adaptor(config, **objectives):
    objectives = dict(source=dict(type='CrossEntropyObjective'), **objectives)
    config.model = dict(type='DomainAdaptor', recognizer=config.model, objectives=objectives)


def trained(config):
    runner = Runner.from_cfg(config)
    runner.train()
    return runner


@pytest.mark.parametrize('piece', ['adaptor', 'loop', 'both'])
def test_the_adaptor_and_the_loop_train_a_stock_config_as_it_trains_alone(lists, tmp_path, piece):
    configs = [stock_config(lists, tmp_path / name) for name in ('stock', 'ours')]
    for config in configs:
        config.train_dataloader.dataset.pipeline[1].test_mode = True
    if piece != 'loop':
        with_adaptor(configs[1])
    if piece != 'adaptor':
        configs[1].train_cfg.type = 'SemiSupervisedTrainLoop'
    stock, ours = (read_checkpoint(Path(trained(c).work_dir, 'epoch_2.pth')) for c in configs)
    for part in ('state_dict', 'ema_state_dict'):
        torch.testing.assert_close(ours[part], stock[part], atol=1e-3, rtol=1e-3)
    assert (ours['meta']['epoch'], ours['meta']['iter']) == (2, 4)


@pytest.mark.parametrize('by_iteration', [False, True])
def test_steps_at_shares_need_no_end(lists, tmp_path, by_iteration):
    config = stock_config(lists, tmp_path)
    if by_iteration:
        config.train_cfg = dict(type='IterBasedTrainLoop', max_iters=4)
    config.param_scheduler = dict(type='StepAtSharesLR')
    config.default_hooks.logger.interval = 1
    trained(config)
    rates = [record['lr'] for record in logged(tmp_path) if 'lr' in record]
    assert rates == pytest.approx([0.1, 0.1, 0.01, 0.001])


def test_the_sampler_mixes_a_stock_concatenation(lists, tmp_path):
    config = stock_config(lists, tmp_path)
    loader = config.train_dataloader
    parts = [loader.dataset, dict(loader.dataset, ann_file=str(lists / 'rest.txt'))]
    loader.dataset = dict(type='ConcatDataset', datasets=parts)
    loader.sampler = dict(type='CrossDomainSampler', batch_sizes=[1, 3])
    runner = trained(config)
    assert runner.iter == 16
    assert [index >= 8 for index in runner.train_dataloader.sampler] == [0, 1, 1, 1] * 8


@pytest.mark.parametrize(
    'options, message',
    [
        ({'custom_hooks': [dict(type='LPCSelector')]}, 'needs DomainAdaptor around'),
        ({'custom_hooks': [dict(type='ResumePointHook')]}, "needs runner_type='StagedRunner'"),
        ({'custom_hooks': [dict(type='ProgressHook')]}, 'needs SemiSupervisedTrainLoop'),
        ({'val_evaluator': dict(type='NeighbourPurity')}, 'needs features'),
        (
            {'train_dataloader.sampler': dict(type='CrossDomainSampler', batch_sizes=dict(a=4))},
            'needs a CrossDomainDataset',
        ),
        ({'transform': dict(type='FlipClip')}, 'no frames to work on'),
        ({'objective': dict(type='BNMObjective')}, "reads the branch 'target'"),
    ],
)
def test_a_part_that_cannot_work_here_says_so(lists, tmp_path, options, message):
    config = stock_config(lists, tmp_path)
    if 'objective' in options:
        with_adaptor(config, other=options['objective'])
    elif 'transform' in options:
        config.train_dataloader.dataset.pipeline.insert(2, options['transform'])
    else:
        merge_options(config, options)
    with pytest.raises(InputError, match=message):
        trained(config)
