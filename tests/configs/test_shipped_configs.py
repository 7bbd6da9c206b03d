import re

import pytest
import yaml
from support import CONFIGS, ROOT, stand_in, train, weights

from mmi2v.sweep.running import plan
from mmi2v.workflow.config.files import load_config
from mmi2v.workflow.config.resolving import resolve

# configs/plain is for mmengine's own Runner, and has its own tests.
NAMES = sorted(
    path.relative_to(CONFIGS).as_posix()
    for path in CONFIGS.rglob('*.py')
    if not {'_base_', 'plain'} & set(path.relative_to(CONFIGS).parts)
)


def settings(name):
    return resolve(load_config(CONFIGS / name))


def distinct_configs():
    """One config for each way to train. The first with each backbone keeps it, at full size."""
    seen = set()
    backbones = set()
    for name in NAMES:
        stages = resolve(plan([CONFIGS / name], None, None)[0].config).stages
        if repr(stages) not in seen:
            seen.add(repr(stages))
            own = {repr([stage.model['backbone'], stage.flow_model]) for stage in stages.values()}
            yield name, bool(own - backbones)
            backbones |= own


def with_own_head(config, name):
    """A tiny backbone, under the neck and the head that the config has."""
    model = load_config(CONFIGS / name).model
    if neck := model.get('neck'):
        config.model.neck = dict(neck, in_channels=16)
        config.model.cls_head = model.cls_head
    elif model.cls_head.type != 'TSNHead':
        config.model.cls_head = dict(model.cls_head, in_channels=16)


@pytest.fixture(scope='module')
def is_full_size():
    return dict(distinct_configs())


@pytest.mark.every_config
@pytest.mark.parametrize('name', NAMES)
def test_every_config_trains_all_of_its_losses(name, is_full_size, shapes, clips, tmp_path):
    if name not in is_full_size:
        pytest.skip('another config is the same but for its data')
    data = shapes if 'frames' in load_config(CONFIGS / name).get('stages', {}) else clips
    config = stand_in(name, data, tiny=not is_full_size[name], steps=3)
    config.merge_from_dict(dict(report=False, val_cfg=None, flow_method='dis'))
    config.pop('sweep', None)
    if is_full_size[name] and config.model.backbone.type == 'ResNet3d':
        config.clip.frames = 8  # it pools over time three times
    if not is_full_size[name] and not config.get('feature_cache'):
        with_own_head(config, name)
    metrics = train(config, tmp_path)
    for stage, wanted in resolve(config).stages.items():
        if 'train' in wanted.steps:
            logged = metrics['stages'][stage]['last_logged']
            with_loss = wanted.objectives.keys() - {'adabn'}
            assert with_loss <= logged.keys()
    assert metrics['scored'] == len(list((data / 'target').iterdir()))


@pytest.mark.parametrize(
    'name', ['baselines/adda_videos_small.py', 'baselines/shot_videos_small.py']
)
def test_the_classifier_stays_fixed_while_the_encoder_adapts(clips, tmp_path, name):
    train(stand_in(name, clips), tmp_path)
    before = weights(tmp_path / 'source/model.pth')
    after = weights(tmp_path / 'adapt/model.pth')
    moved = {key.split('.')[0] for key in before if not before[key].equal(after[key])}
    assert moved == {'neck'}


@pytest.mark.parametrize(
    'task, steps, rate, epochs, video_rate',
    [
        ('s2u', 10000, 3e-3, 20, 0.005),
        ('e2h', 10000, 3e-3, 20, 0.005),
        ('b2u', 40000, 5e-3, 30, 0.001),
    ],
)
def test_omrs_has_the_papers_settings(task, steps, rate, epochs, video_rate):
    frames, *videos = settings(f'omrs/i3d_{task}.py').stages.values()
    assert frames.optim_wrapper['optimizer'] == dict(
        type='SGD', lr=rate, momentum=0.9, weight_decay=3e-4, nesterov=True
    )
    assert frames.optim_wrapper['paramwise_cfg'] == dict(
        custom_keys=dict(cls_head=dict(lr_mult=10))
    )
    assert (frames.train_cfg['max_iters'], frames.optim_wrapper['clip_grad']) == (steps, None)
    assert [samples.global_batch_size for samples in frames.samples.values()] == [36, 36]
    assert [frames.objectives[name]['loss_weight'] for name in ('bnm', 'poc')] == [0.5, 0.1]
    for stage in videos:
        assert stage.optim_wrapper['optimizer'] == dict(
            type='SGD', lr=video_rate, momentum=0.9, weight_decay=1e-4
        )
        assert (stage.train_cfg['max_epochs'], stage.clip) == (epochs, dict(frames=32, size=224))


def test_dirp_has_the_papers_settings():
    (stage,) = settings('dirp/i3d_two_stream_epic_d1_d2.py').stages.values()
    assert stage.optim_wrapper['optimizer'] == dict(
        type='SGD', lr=0.01, momentum=0.9, weight_decay=1e-7
    )
    assert (
        stage.train_cfg['max_epochs'],
        stage.train_cfg['warm_start_epochs'],
        stage.clip['frames'],
    ) == (40, 3, 16)
    assert [
        stage.objectives[name]['loss_weight'] for name in ('intra', 'cross', 'cross_modal')
    ] == [15, 1, 15]
    assert (stage.objectives['intra']['neighbours'], stage.objectives['cross']['alpha']) == (
        5,
        0.25,
    )


def test_metafiles_and_docs_name_only_files_that_exist():
    for file in yaml.safe_load((ROOT / 'model-index.yml').read_text())['Import']:
        for model in yaml.safe_load((ROOT / file).read_text())['Models']:
            assert (ROOT / model['Config']).is_file()
            assert all((ROOT / result['Data']).is_file() for result in model.get('Results', ()))
    for page in [ROOT / 'README.md', *ROOT.glob('docs/*.md'), *CONFIGS.glob('*/README.md')]:
        for path in re.findall(r'\b(?:configs|tools)/[\w/.-]+\.(?:py|sh)\b', page.read_text()):
            assert (ROOT / path).is_file() or f'# {path}' in page.read_text(), f'{page}: {path}'
        for link in re.findall(r'\]\((?!http)([^)#]+)', page.read_text()):
            assert (page.parent / link).exists(), f'{page}: {link}'
