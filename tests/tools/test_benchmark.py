import json
import shutil
import sys

import av
import pytest
from support import run

from mmi2v.benchmark import commands


def test_every_row_reports_both_sides_and_their_ratio(clips, tmp_path):
    small = ['--count', 1, '--batch', 2, '--size', 32, '--rounds', 1, '--tuned-stock']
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
    assert results['train_dirp']['convolution_gflop'] > 0
    for row in results.values():
        assert row['ratio'] == pytest.approx(row['ours'] / row['stock'])


RECORDER = """
import json, os, sys
with open(sys.argv[1], 'a') as log:
    print(json.dumps([os.listdir(os.environ['MMI2V_CACHE']), *sys.argv[2:]]), file=log)
open(os.path.join(os.environ['MMI2V_CACHE'], 'used'), 'w')
"""


@pytest.mark.skipif(not shutil.which('ffmpeg'), reason='needs ffmpeg')
def test_both_commands_get_the_same_files_and_an_empty_cache(shapes, tmp_path, monkeypatch):
    log = tmp_path / 'log'
    for side in ('_MMI2V', '_PLAIN_SCRIPT'):
        monkeypatch.setattr(commands, side, (sys.executable, '-c', RECORDER, log))
    videos = sorted((shapes / 'target').iterdir())[:2]
    (tmp_path / 'run').mkdir()
    timed = commands.Commands(shapes / 'source', videos, tmp_path, recording_seconds=20)
    for name in ('label_clips', 'label_recording'):
        row = timed.measure(name)
        assert row['ratio'] == pytest.approx(row['ours'] / row['stock'])
    start = [[], 'predict', str(tmp_path / 'run')]
    recording = str(tmp_path / 'recording.mp4')
    assert [json.loads(line) for line in log.read_text().splitlines()] == [
        [*start, *map(str, videos)],
        [[], *map(str, videos)],
        [*start, recording, '--segments'],
        [[], recording, '--windows'],
    ]
    with av.open(recording) as file:
        assert file.duration / av.time_base == pytest.approx(20, abs=0.5)
        assert file.streams.video[0].height == 720
