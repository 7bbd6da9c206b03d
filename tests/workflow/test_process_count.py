import json
import subprocess
import sys
from pathlib import Path

import torch
from support import rows


def test_two_ranks_take_the_steps_of_one(clips, tmp_path):
    script = Path(__file__).with_name('one_step.py')
    launch = [
        '-m',
        'mmi2v.launcher',
        '--standalone',
        '--local-addr=127.0.0.1',
        '--nproc-per-node=2',
    ]
    subprocess.run([sys.executable, script, clips, tmp_path / 'one', 'none'], check=True)
    subprocess.run(
        [sys.executable, *launch, script, clips, tmp_path / 'two', 'pytorch'], check=True
    )
    one, first, second = (
        torch.load(tmp_path / name) for name in ('one/rank0.pth', 'two/rank0.pth', 'two/rank1.pth')
    )

    recorded = {key.split(' ', 3)[3] for key in one}
    objectives = {
        'source',
        'bnm',
        'poc',
        'consistency',
        'intra',
        'flow_cross',
        'cross_modal',
        'MSTN',
        'everything',
    }
    assert objectives | {'lpc', 'rgb.weak.features', 'flow.weak.labels'} <= recorded
    assert one['omrs select 2 lpc'][:, 1].sum() > 0
    torch.testing.assert_close(first, second, atol=0, rtol=0)
    torch.testing.assert_close(first, one, atol=3e-5, rtol=1e-5)

    for method in ('omrs', 'dirp'):
        folders = [tmp_path / processes / method for processes in ('one', 'two')]
        labels = [[row['label'] for row in rows(folder / 'predictions.csv')] for folder in folders]
        scores = [json.loads((folder / 'metrics.json').read_text())['top1'] for folder in folders]
        assert labels[0] == labels[1] and len(labels[0]) == 7 and scores[0] == scores[1]
