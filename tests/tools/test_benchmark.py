import json
import shutil

import pytest
from support import run


def test_every_row_reports_both_sides_and_their_ratio(clips, tmp_path):
    small = ['--count', 1, '--batch', 2, '--size', 32, '--rounds', 1]
    run('benchmark.py', '--videos', clips / 'target', '--json', tmp_path / 'out.json', *small)
    results = json.loads((tmp_path / 'out.json').read_text())
    assert {
        'load_xvid',
        'load_frame',
        'train_frames',
        'train_fixmatch',
        'train_dirp',
        'predict',
    } <= results.keys()
    assert ('load_720p' in results) == bool(shutil.which('ffmpeg'))
    for row in results.values():
        assert row['ratio'] == pytest.approx(row['ours'] / row['stock'])
