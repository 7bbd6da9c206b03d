import os
import resource
import signal
import subprocess
import time
from pathlib import Path

import pytest
from support import command, run, same_weights, saved, stand_in


@pytest.fixture(scope='module')
def config(shapes, tmp_path_factory):
    options = {'default_hooks.checkpoint.interval': 2}
    return saved(
        stand_in('omrs/i3d_e2h.py', shapes, options, steps=20),
        tmp_path_factory.mktemp('config') / 'mine.py',
    )


def arguments(config, processes, work):
    start = ['train.py', config] if processes == 1 else ['dist_train.sh', config, processes]
    return [*start, '--work-dir', work]


def start(config, processes, work, **environment):
    launch = command(*arguments(config, processes, work))
    return subprocess.Popen(
        launch, env=dict(os.environ, **environment), stderr=subprocess.PIPE, text=True
    )


def wait_for(child, folder, pattern):
    while not any(folder.glob(pattern)):
        assert child.poll() is None, f'It ended before {pattern} appeared.\n{child.stderr.read()}'
        time.sleep(0.001)


def assert_same_run(first, second):
    for name in ('frames', 'select', 'fixmatch'):
        assert same_weights(first / name / 'model.pth', second / name / 'model.pth')
    for name in ('predictions.csv', 'select/pseudo_labels.csv'):
        assert (first / name).read_bytes() == (second / name).read_bytes()


def test_one_process_killed_in_the_store_and_in_each_stage(config, tmp_path):
    cache, work = str(tmp_path / 'cache'), tmp_path / 'run'
    for moment in (
        'cache/frames/*/*.pack',
        'run/frames/latest.pth',
        'run/select/latest.pth',
        'run/fixmatch/latest.pth',
    ):
        with start(config, 1, work, MMI2V_CACHE=cache) as child:
            wait_for(child, tmp_path, moment)
            child.kill()
    # Two runs that fill one store at the same time.
    others = [start(config, 1, tmp_path / name, MMI2V_CACHE=cache) for name in ('run', 'whole')]
    logs = [child.communicate()[1] for child in others]
    assert [child.returncode for child in others] == [0, 0] and 'Resuming fixmatch' in logs[0]
    assert_same_run(work, tmp_path / 'whole')


def ranks_of(launcher):
    tasks = Path(f'/proc/{launcher.pid}/task').glob('*/children')
    return [int(pid) for task in tasks for pid in task.read_text().split()]


def test_two_processes_after_the_launcher_and_then_a_rank_is_killed(config, tmp_path):
    work = tmp_path / 'run'
    with start(config, 2, work) as child:
        wait_for(child, work, 'frames/latest.pth')
        child.kill()
        child.communicate(timeout=60)  # ends only when the ranks have gone too
    with start(config, 2, work) as child:
        wait_for(child, work, 'select/latest.pth')
        os.kill(max(ranks_of(child)), signal.SIGKILL)
        child.communicate(timeout=120)
        assert child.returncode != 0
    # Side by side, so they also show that runs don't meet on a port.
    others = [start(config, 2, tmp_path / name) for name in ('run', 'whole')]
    logs = [child.communicate()[1] for child in others]
    assert [child.returncode for child in others] == [0, 0], logs
    assert_same_run(work, tmp_path / 'whole')


def test_a_second_run_is_refused_and_a_full_disk_keeps_the_last_checkpoint(config, tmp_path):
    with start(config, 1, tmp_path) as child:
        wait_for(child, tmp_path, 'frames/latest.pth')
        child.send_signal(signal.SIGSTOP)
        try:
            assert 'Another run is using' in run(*arguments(config, 1, tmp_path), ok=False).stderr
        finally:
            child.kill()
    good = (tmp_path / 'frames/latest.pth').read_bytes()

    def limit_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (len(good) // 2, len(good) // 2))

    error = run(*arguments(config, 1, tmp_path), ok=False, preexec_fn=limit_files).stderr
    assert (
        'The disk is full' in error
        and 'last good copy is kept' in error
        and 'Traceback' not in error
    )
    assert (tmp_path / 'frames/latest.pth').read_bytes() == good
    assert not list(tmp_path.rglob('*.partial'))
