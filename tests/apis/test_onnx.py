import csv
import os
import subprocess
import sys

import pytest
from support import stand_in, train

import mmi2v
from mmi2v.demo.drawing import write_video
from mmi2v.errors import InputError
from mmi2v.fileio.video import VideoFile
from mmi2v.labelling.onnx_model import OnnxModel

WITHOUT_TORCH = """
import runpy, sys
sys.modules.update(dict.fromkeys(['torch', 'mmi2v', 'mmengine', 'mmaction']))
sys.argv = sys.argv[1:]
sys.path.insert(0, sys.argv[0].removesuffix('predict.py'))
runpy.run_path(sys.argv[0], run_name='__main__')
"""


def frames_of(path):
    with VideoFile(path) as video:
        return list(video.pictures())


def assert_same(found, expected):
    for ours, theirs in zip(found, expected, strict=True):
        assert (ours.label, ours.status) == (theirs.label, theirs.status)
        assert dict(ours.scores) == pytest.approx(dict(theirs.scores), abs=2e-3)


def test_the_default_recipe_labels_clips_timelines_and_frames_without_torch(motions, tmp_path):
    train(stand_in('recipes/auto.py', motions), tmp_path)
    script, _ = mmi2v.export(tmp_path, 'onnx')
    videos = sorted((motions / 'target').iterdir())[:4]
    write_video(tmp_path / 'long.mp4', [f for path in videos for f in frames_of(path) * 6])
    (tmp_path / 'empty.mp4').touch()
    videos += [tmp_path / 'long.mp4', tmp_path / 'empty.mp4']
    expected = mmi2v.predict(tmp_path, videos)

    model = OnnxModel(script.parent)
    assert model.predict(videos) == expected
    assert model.predict_frames(frames_of(videos[0])).scores == expected[0].scores
    with pytest.raises(InputError, match='RGB bytes'):
        model.predict_frames([frame / 255 for frame in frames_of(videos[0])])

    command = [sys.executable, '-c', WITHOUT_TORCH, script, videos[4], '--segments']
    home = tmp_path / 'home'
    home.mkdir()
    # ONNX Runtime would queue its usage reports under the home folder.
    plain = dict(
        HOME=str(home), MMI2V_CACHE=os.environ['MMI2V_CACHE'], PYTHONPATH=os.pathsep.join(sys.path)
    )
    printed = csv.DictReader(subprocess.check_output(command, text=True, env=plain).splitlines())
    assert not list(home.iterdir())
    events = [(event.start, event.label) for event in expected[4].events]
    assert events and [(float(row['start']), row['label']) for row in printed] == events


@pytest.mark.every_config
@pytest.mark.parametrize(
    'name, options',
    [
        ('omrs/ablations/bnm_poc_e2h.py', {}),
        ('dirp/i3d_two_stream_u2h.py', {}),
        ('recipes/dirp-small.py', {}),
        ('recipes/dirp-small.py', {'model.backbone.int8': True}),
    ],
)
def test_other_models_export_too(clips, tmp_path, name, options):
    train(stand_in(name, clips, options), tmp_path)
    model = OnnxModel(mmi2v.export(tmp_path, 'onnx')[0].parent)
    assert_same(model.predict(clips / 'target'), mmi2v.predict(tmp_path, clips / 'target'))
