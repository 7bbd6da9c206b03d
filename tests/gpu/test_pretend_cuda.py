import subprocess
import sys
from pathlib import Path

import pytest


@pytest.mark.every_config
@pytest.mark.parametrize('processes', [1, 2])
def test_every_recipe_keeps_to_cudas_rules(shapes, clips, tmp_path, processes):
    launch = [
        '-m',
        'mmi2v.launcher',
        '--standalone',
        '--local-addr=127.0.0.1',
        '--nproc-per-node=2',
    ]
    script = [Path(__file__).with_name('on_pretend_cuda.py'), shapes, clips, tmp_path]
    command = [*script, 'none'] if processes == 1 else [*launch, *script, 'pytorch']
    done = subprocess.run([sys.executable, *command], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout[-300:] + done.stderr[-4000:]
    assert int((tmp_path / 'done').read_text()) >= 6
    assert 'on Pretend GPU' in (tmp_path / 'recipes-auto.py/train.log').read_text()
