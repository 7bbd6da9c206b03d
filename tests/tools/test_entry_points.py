import json
import os
import pickle
import runpy
import signal
import socket
import subprocess
import sys
import time
from pathlib import Path

import pytest
from PIL import Image
from support import (
    CONFIGS,
    STOCK_TOOLS,
    TOOLS,
    as_arguments,
    command,
    rows,
    run,
    same_weights,
    saved,
    stand_in,
    stand_in_options,
    train,
)
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from mmi2v.workflow.config.files import load_config

B2U = CONFIGS / 'omrs/i3d_b2u.py'


def shrunk(path, data, **sizes):
    return as_arguments(stand_in_options(load_config(path), data, **sizes))


def test_the_papers_config_trains_on_two_processes_and_every_tester_scores_it(shapes, tmp_path):
    # At 32 pixels, BatchNorm would see two values on each rank, and the gradients would explode.
    options, work = [*shrunk(B2U, shapes, steps=1), 'clip.size=64'], tmp_path / 'with space'
    run('dist_train.sh', B2U, 2, '--work-dir', work, '--no-validate', *options)
    metrics = json.loads((work / 'metrics.json').read_text())
    assert (
        list(metrics['stages']) == ['frames', 'select', 'fixmatch']
        and (work / 'report.html').exists()
    )

    model, pictures, dump = work / 'model.pth', tmp_path / 'pictures', tmp_path / 'scores.pkl'
    extras = ['--dump', dump, '--show-dir', pictures, '--interval', 5]
    run('dist_test.sh', B2U, model, 2, '--work-dir', tmp_path / 'two', *extras, *options)
    run(STOCK_TOOLS / 'test.py', B2U, model, '--work-dir', tmp_path / 'stock', *options)
    for name in ('two', 'stock'):
        assert rows(tmp_path / name / 'test_predictions.csv') == rows(work / 'predictions.csv')
        assert (
            json.loads((tmp_path / name / 'test_metrics.json').read_text())['top1']
            == metrics['top1']
        )
    assert len(pickle.loads(dump.read_bytes())) == 11 and len(list(pictures.iterdir())) == 3

    run('test.py', work / 'config.py', work / 'frames/model.pth')
    assert (
        json.loads((work / 'test_metrics.json').read_text())['top1']
        == metrics['stages']['frames']['top1']
    )


def test_mmactions_own_train_script_gives_the_same_run(shapes, tmp_path):
    config = saved(stand_in('omrs/i3d_b2u.py', shapes), tmp_path / 'mine.py')
    ours = run('train.py', config, '--work-dir', tmp_path / 'ours', '--seed', 3, '--no-validate')
    assert 'mmengine' not in ours.stdout + ours.stderr and 'Selected ' in ours.stderr
    run(
        STOCK_TOOLS / 'train.py',
        config,
        '--work-dir',
        tmp_path / 'stock',
        '--seed',
        3,
        '--no-validate',
        '--resume',
    )
    assert same_weights(tmp_path / 'ours/model.pth', tmp_path / 'stock/model.pth')
    assert load_config(tmp_path / 'ours/config.py').randomness.seed == 3


def test_two_stream_dirp_passes_its_warm_start_on_two_nodes(clips, tmp_path):
    with socket.socket() as probe:
        probe.bind(('127.0.0.1', 0))
        nodes = dict(os.environ, NNODES='2', PORT=str(probe.getsockname()[1]))
    path = CONFIGS / 'dirp/i3d_two_stream_u2h.py'
    options = [*shrunk(path, clips, steps=3), 'report=False', 'flow_method=dis']
    launch = command(
        'dist_train.sh', path, 1, '--work-dir', tmp_path / 'run', '--no-validate', *options
    )
    children = [
        subprocess.Popen(launch, env=dict(nodes, NODE_RANK=node, MMI2V_CACHE=str(tmp_path / node)))
        for node in '01'
    ]
    assert [child.wait(400) for child in children] == [0, 0]
    logged = json.loads((tmp_path / 'run/metrics.json').read_text())['stages']['train'][
        'last_logged'
    ]
    assert {'intra', 'cross', 'flow_intra', 'flow_cross', 'cross_modal'} <= logged.keys()


@pytest.mark.parametrize(
    'arguments, message',
    [
        (['train.py', B2U, '--cfg-options', 'train_cfg.max_epoch=1'], "Did you mean 'max_epochs'"),
        (['dist_train.sh', B2U, 2], 'tools/prepare_data.py b2u'),
    ],
)
def test_a_mistake_gets_a_message_and_no_traceback(tmp_path, arguments, message):
    error = run(*arguments, ok=False, cwd=tmp_path).stderr
    assert message in error and 'Traceback' not in error


def test_slurm_train_hands_mmactions_variables_to_srun(clips, tmp_path):
    # Stands in for Slurm: it records its options, and starts the one task that was asked for.
    (tmp_path / 'srun').write_text(
        f'#!/bin/bash\necho "$@" > {tmp_path}/asked\nshift 8\n'
        'SLURM_PROCID=0 SLURM_NTASKS=1 SLURM_LOCALID=0 '
        'SLURM_NODELIST=x MASTER_ADDR=127.0.0.1 exec "$@"\n'
    )
    (tmp_path / 'srun').chmod(0o755)
    config = saved(stand_in('dirp/i3d_u2h.py', clips), tmp_path / 'mine.py')
    environment = dict(
        os.environ, PATH=f'{tmp_path}:{os.environ["PATH"]}', GPUS='1', GPUS_PER_NODE='1'
    )
    run('slurm_train.sh', 'batch', 'job', config, '--work-dir', tmp_path / 'run', env=environment)
    assert '-p batch --job-name=job --gres=gpu:1 --ntasks=1 ' in (tmp_path / 'asked').read_text()
    assert len(rows(tmp_path / 'run/predictions.csv')) == 7


def test_mim_trains_and_searches_the_installed_checkout(clips, tmp_path):
    def mim(*arguments):
        program = [Path(sys.executable).with_name('mim'), *map(str, arguments)]
        home = dict(os.environ, HOME=str(tmp_path))
        return subprocess.check_output(program, cwd=tmp_path, env=home, text=True)

    config = saved(stand_in('dirp/i3d_u2h.py', clips), tmp_path / 'mine.py')
    mim('train', 'mmi2v', config, '--gpus', 0, '--work-dir', tmp_path / 'run')
    assert len(rows(tmp_path / 'run/predictions.csv')) == 7
    mim('search', 'mmi2v', '--model', 'omrs', '--json', tmp_path / 'found.json')
    assert 'omrs_i3d_b2u' in (tmp_path / 'found.json').read_text()


def test_ctrl_c_under_sh_ends_every_process_without_a_traceback(clips, tmp_path):
    config = saved(stand_in('dirp/i3d_u2h.py', clips, steps=10**5), tmp_path / 'mine.py')
    launch = ['sh', TOOLS / 'dist_train.sh', config, '2', '--work-dir', tmp_path / 'run']
    options = dict(env=dict(os.environ, PYTHON=sys.executable), start_new_session=True)
    with subprocess.Popen(launch, stderr=subprocess.PIPE, text=True, **options) as child:
        while not (tmp_path / 'run/train/logs').exists():
            assert child.poll() is None, child.stderr.read()
            time.sleep(0.05)
        os.killpg(child.pid, signal.SIGINT)
        printed = child.communicate(timeout=100)[1]
    assert child.returncode == 130 and 'Traceback' not in printed


def test_tensorboard_gets_the_logged_values(clips, tmp_path):
    visualizer = dict(type='Visualizer', vis_backends=[dict(type='TensorboardVisBackend')])
    train(stand_in('dirp/i3d_u2h.py', clips, dict(visualizer=visualizer)), tmp_path)
    (file,) = tmp_path.rglob('events.out.*')
    events = EventAccumulator(str(file)).Reload().Scalars('source')
    history = json.loads((tmp_path / 'train/stage.json').read_text())['history']
    assert [event.step for event in events] == [1, 2, 3, 4]
    assert [event.value for event in events] == pytest.approx([row['source'] for row in history])


def run_here(monkeypatch, script, *arguments):
    monkeypatch.setattr('sys.argv', [script, *map(str, arguments)])
    runpy.run_path(TOOLS / script, run_name='__main__')


def test_a_stages_settings_are_printed_as_they_will_run(monkeypatch, capsys):
    options = ['--cfg-options', 'optim_wrapper.optimizer.lr=7.0']
    run_here(monkeypatch, 'print_settings.py', B2U, '--stage', 'fixmatch', *options)
    printed = {}
    exec(capsys.readouterr().out, printed)
    assert printed['optim_wrapper']['optimizer']['lr'] == 7 and printed['clip']['frames'] == 32
    assert list(printed['objectives']) == ['selected', 'consistency']


@pytest.mark.parametrize(
    'name, pictures',
    [
        ('dirp/i3d_u2h.py', ['source', 'weak', 'strong']),
        ('recipes/dirp-small.py', ['weak-plain', 'strong-augmented']),
    ],
)
def test_each_branchs_views_are_drawn(clips, tmp_path, monkeypatch, name, pictures):
    config = saved(stand_in(name, clips), tmp_path / 'mine.py')
    run_here(monkeypatch, 'draw_views.py', config, '--out', tmp_path, '--samples', 3)
    drawn = [Image.open(tmp_path / f'train-{picture}.png') for picture in pictures]
    assert {picture.height for picture in drawn} == {3 * 34}
    assert len({picture.tobytes() for picture in drawn}) == len(pictures)
