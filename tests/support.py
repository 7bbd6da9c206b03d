"""Shrinks the shipped configs to the size of a test."""

import csv
import functools
import os
import subprocess
import sys
from pathlib import Path

import mmaction
import torch

from mmi2v.models.backbones import XCLIP
from mmi2v.models.names.xclip_text import XCLIPText
from mmi2v.workflow import StagedRunner
from mmi2v.workflow.config.files import format_config, load_config, merge_options
from mmi2v.workflow.config.resolving import plain_config

ROOT = Path(__file__).parents[1]
CONFIGS = ROOT / 'configs'
TOOLS = ROOT / 'tools'
STOCK_TOOLS = Path(mmaction.__file__).parent / '.mim' / 'tools'


def tiny_3d(channels=3, dropout=0.0, **backbone):
    stages = dict(spatial_strides=(1, 2), temporal_strides=(1, 1), dilations=(1, 1), inflate=(1, 1))
    return dict(
        type='Recognizer3D',
        backbone=dict(
            type='ResNet3d',
            depth=18,
            in_channels=channels,
            base_channels=8,
            num_stages=2,
            out_indices=(1,),
            non_local=(0, 0),
            with_pool2=False,
            zero_init_residual=False,
            **stages,
            **backbone,
        ),
        cls_head=dict(type='I3DHead', in_channels=16, dropout_ratio=dropout),
        data_preprocessor=dict(
            type='ActionDataPreprocessor',
            mean=[127.5] * channels,
            std=[64.0 if channels == 3 else 8.0] * channels,
            format_shape='NCTHW',
        ),
    )


def tiny_resnet(kind='ResNet', **backbone):
    stages = dict(num_stages=1, strides=(1,), dilations=(1,), out_indices=(0,))
    return dict(type=kind, depth=18, **stages, **backbone)


@functools.cache
def tiny_xclip():
    """The settings of a whole random X-CLIP, in a file with the published names."""
    torch.manual_seed(0)
    weights = XCLIP(architecture='xclip-test').state_dict()
    for name, value in XCLIPText('xclip-test').state_dict().items():
        inner = 'embeddings.' if 'embedding' in name else ''
        weights[name if name.startswith('text_') else f'text_model.{inner}{name}'] = value
    path = Path(os.environ['MMI2V_CACHE'], 'xclip.pth')
    torch.save({k.replace('.layers.', '.encoder.layers.'): v for k, v in weights.items()}, path)
    return dict(pretrained=str(path), architecture='xclip-test')


def with_names():
    """The options with which `auto` reads the classes' names, as it does when shipped."""
    backbone = {f'model.backbone.{key}': value for key, value in tiny_xclip().items()}
    return backbone | {'stages.source.name_model': dict(type='NameMatcher')}


def stand_in_options(config, data, steps=4, batch=4):
    """Paths, sizes and weights: all that has to change for a config to run on drawn data."""
    options = {
        'data.source': str(data / 'source'),
        'data.target': str(data / 'target'),
        'data.answers': str(data / 'answers.csv'),
        'data.test': None,
        'data.classes': None,
        'clip.size': 32,
    }
    if 'frames' in config.clip:
        options['clip.frames'] = 4
    stages = {f'stages.{name}.': one for name, one in config.get('stages', {}).items() if one}
    for prefix, level in {'': config, **stages}.items():
        for key in {'model', 'flow_model'} & level.keys():
            options[f'{prefix}{key}.backbone.pretrained'] = None
            if level[key].backbone.type == 'FrozenFrames':
                is_xclip = 'xclip' in level[key].backbone.pretrained
                architecture = 'xclip-test' if is_xclip else 'test_resnet'
                options[f'{prefix}{key}.backbone.architecture'] = architecture
        if 'name_model' in level:
            needs_names = level.steps.refine.type != 'RefineLabels'
            options[f'{prefix}name_model'] = tiny_xclip() if needs_names else None
        if 'train_cfg' in level:
            options[f'{prefix}train_cfg.max_epochs'] = None
            options[f'{prefix}train_cfg.max_iters'] = steps
            if level.train_cfg.get('warm_start_epochs'):
                options[f'{prefix}train_cfg.warm_start_epochs'] = 1
        for name in level.get('samples', ()):
            options[f'{prefix}samples.{name}.global_batch_size'] = batch
    return options


def stand_in(name, data, options=None, tiny=True, **sizes):
    """``tiny`` also swaps the deep networks for shallow ones, and drops report and validation."""
    config = load_config(CONFIGS / name)
    merge_options(config, stand_in_options(config, data, **sizes))
    if tiny:
        config.report, config.val_cfg, config.flow_method = False, None, 'dis'
    if tiny and not config.get('feature_cache'):
        config.model = tiny_3d(dropout=0.5)
        if config.get('flow_model'):
            config.flow_model = tiny_3d(channels=2)
        for name, stage in config.get('stages', {}).items():
            if stage and name.startswith('frames'):
                stage.model.backbone = tiny_resnet()
                stage.model.cls_head.in_channels = 64
    merge_options(config, options)
    return config


def train(config, work):
    config.work_dir = str(work)
    return StagedRunner(config).train()


def saved(config, path):
    path.write_text(format_config(plain_config(config)))
    return path


def weights(path):
    return torch.load(path, weights_only=True)['state_dict']


def same_weights(first, second):
    first, second = weights(first), weights(second)
    return first.keys() == second.keys() and all(first[key].equal(second[key]) for key in first)


def rows(path):
    with path.open(newline='', encoding='utf-8') as file:
        return list(csv.DictReader(file))


def command(program, *arguments):
    """A script of ``tools/``, or any other path, with the interpreter that it needs."""
    start = (
        ['env', f'PYTHON={sys.executable}', 'bash']
        if str(program).endswith('.sh')
        else [sys.executable]
    )
    return [*start, str(TOOLS / program), *map(str, arguments)]


def run(program, *arguments, ok=True, **options):
    done = subprocess.run(
        command(program, *arguments), capture_output=True, text=True, timeout=500, **options
    )
    assert (done.returncode == 0) == ok, done.stdout + done.stderr
    return done


def as_arguments(options):
    return ['--cfg-options', *(f'{key}={value}' for key, value in options.items())]
