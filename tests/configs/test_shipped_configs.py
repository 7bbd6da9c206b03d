import re

import pytest
import yaml
from mmi2v.engine.preflight import check_stage
from mmi2v.engine.stage import Stage
from mmi2v.engine.work_folder import WorkFolder
from support import CONFIGS, ROOT, stand_in, train

from mmi2v.sweep.running import plan
from mmi2v.workflow.config.files import load_config
from mmi2v.workflow.config.resolving import resolve

NAMES = sorted(
    path.relative_to(CONFIGS).as_posix()
    for path in CONFIGS.rglob('*.py')
    if '_base_' not in path.parts
)
BUILT = {}


def settings(name):
    return resolve(load_config(CONFIGS / name))


@pytest.mark.parametrize('name', NAMES)
def test_every_config_builds(name, tmp_path):
    plan([CONFIGS / name], None, None)
    config = stand_in(name, tmp_path, tiny=False)
    if 'frames' in config.clip:
        config.clip.frames = 8
    config.pop('sweep', None)
    run = resolve(config)
    for stage in run.stages:
        check_stage(Stage(stage, run, ['a', 'b'], WorkFolder(tmp_path), BUILT))
    assert run.stages


# The methods, recipes and recognizers train in other tests.
@pytest.mark.parametrize(
    'name, losses',
    [
        ('omrs/ablations/so_e2h.py', {'source'}),
        ('omrs/ablations/bnm_e2h.py', {'source', 'bnm'}),
        ('omrs/ablations/printed_schedule_e2h.py', {'source', 'bnm', 'poc'}),
        ('omrs/ablations/small_loss_e2h.py', {'pseudo'}),
        ('fixmatch/i3d_r50.py', {'source', 'consistency'}),
        ('dirp/i3d_bnm_u2h.py', {'source', 'intra', 'cross', 'bnm'}),
        ('dirp/ablations/source_only_u2h.py', {'source'}),
        ('dirp/ablations/negatives_u2h.py', {'source', 'intra', 'cross'}),
        ('dirp/ablations/k1_shuffle_u2h.py', {'source', 'intra'}),
        ('dirp/ablations/cross_predictor_u2h.py', {'source', 'cross'}),
        ('baselines/target_supervised_e2h.py', {'source'}),
        *(
            (f'baselines/{method}_{task}.py', {'source', *losses})
            for task in ('e2h', 'u2h')
            for method, losses in dict(
                adabn=[], dann=['dann'], mmd=['mmd'], mcd=['mcd'], mstn=['dann', 'mstn']
            ).items()
        ),
    ],
)
def test_each_kind_trains_its_own_losses(shapes, clips, tmp_path, name, losses):
    metrics = train(stand_in(name, shapes if 'e2h' in name else clips, steps=3), tmp_path)
    logged = metrics['stages'][metrics['final_stage']]['last_logged']
    assert {key for key in logged if '.' not in key} - {'step', 'lr', 'loss'} == losses
    assert ('purity_source' in metrics) == ('source_only' in name)


@pytest.mark.parametrize(
    'task, steps, rate, epochs, video_rate',
    [('s2u', 10000, 3e-3, 20, 0.05), ('e2h', 10000, 3e-3, 20, 0.05), ('b2u', 40000, 5e-3, 30, 0.1)],
)
def test_omrs_has_the_papers_settings(task, steps, rate, epochs, video_rate):
    frames, *videos = settings(f'omrs/i3d_{task}.py').stages.values()
    assert frames.optim_wrapper['optimizer'] == dict(
        type='SGD', lr=rate, momentum=0.9, weight_decay=3e-4, nesterov=True
    )
    assert (frames.train_cfg['max_iters'], frames.optim_wrapper['clip_grad']) == (steps, None)
    assert [one.global_batch_size for one in frames.samples.values()] == [36, 36]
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
    for page in [ROOT / 'README.md', *ROOT.glob('docs/*.md'), *CONFIGS.glob('*/README.md')]:
        for path in re.findall(r'\b(?:configs|tools)/[\w/.-]+\.(?:py|sh)\b', page.read_text()):
            assert (ROOT / path).is_file() or f'# {path}' in page.read_text(), f'{page}: {path}'
        for link in re.findall(r'\]\((?!http)([^)#]+)', page.read_text()):
            assert (page.parent / link).exists(), f'{page}: {link}'
