"""The examples in the docs run as they are written."""

import json
import re
import runpy
import shutil

import pytest
from plain_support import stock_config
from support import CONFIGS, ROOT, TOOLS, rows, saved, stand_in

from mmi2v.upstream.checkpoints import read_checkpoint


@pytest.fixture
def run_example(tmp_path, monkeypatch):
    """Writes each block that starts with a file's name into a copy of the configs."""
    shutil.copytree(CONFIGS, tmp_path / 'configs')
    for page in ROOT.glob('docs/*.md'):
        for name, code in re.findall(r'```python\n# (\S+\.py)\n(.*?)```', page.read_text(), re.S):
            (tmp_path / name).write_text(code)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.chdir(tmp_path)

    def run(name, data=None, **shrinking):
        path = tmp_path / 'configs' / name
        if data:
            path = saved(stand_in(path, data, **shrinking), tmp_path / 'small.py')
        monkeypatch.setattr('sys.argv', ['train.py', str(path), '--work-dir', 'run'])
        runpy.run_path(TOOLS / 'train.py', run_name='__main__')
        return json.loads((tmp_path / 'run/metrics.json').read_text())['stages'] if data else None

    return run


def test_a_new_objective(run_example, clips):
    assert 0 < run_example('entropy_u2h.py', clips)['train']['last_logged']['entropy'] < 1


def test_a_new_step(run_example, shapes, tmp_path):
    assert sum(run_example('surer_e2h.py', shapes, steps=1)['frames']['selection']['counts']) == 6
    for stage in ('frames', 'select'):
        assert sum(bool(r['label']) for r in rows(tmp_path / f'run/{stage}/pseudo_labels.csv')) == 6


def test_an_ablation(run_example, shapes):
    logged = run_example('omrs/without_poc.py', shapes, steps=1)['frames']['last_logged']
    assert 'bnm' in logged and 'poc' not in logged


def test_another_recognizer(run_example, clips, tmp_path):
    options = {'clip.frames': 8, 'model.backbone.depth': 18, 'model.cls_head.in_channels': 512}
    options |= {'report': False, 'val_cfg': None, 'optim_wrapper.optimizer.lr': 1e-5}
    stages = run_example('dirp/my_tsm.py', clips, steps=3, tiny=False, options=options)
    assert 'intra' in stages['train']['last_logged']
    assert 'ResNetTSM' in (tmp_path / 'run/config.py').read_text()


def test_adding_parts_to_a_stock_config(run_example, lists, tmp_path):
    stock_config(lists, tmp_path).dump(tmp_path / 'configs/my_config.py')
    (tmp_path / 'data').mkdir()
    shutil.copy(lists / 'target.txt', tmp_path / 'data')
    run_example('adapted.py')
    assert read_checkpoint(tmp_path / 'run/epoch_2.pth')['meta']['iter'] == 8
    (scalars,) = tmp_path.glob('run/*/vis_data/scalars.json')
    assert json.loads(scalars.read_text().splitlines()[0])['bnm'] < 0
