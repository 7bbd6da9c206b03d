import numpy as np
import pytest
from support import rows, stand_in, train

from mmi2v.steps.threshold_frames import confident_mean


def test_one_confident_frame_outvotes_many_doubtful_ones():
    scores = np.array([[0.3, 0.7], [0.3, 0.7], [0.3, 0.7], [0.9, 0.1]])
    assert confident_mean(scores, 0.8).tolist() == [0.9, 0.1]
    assert confident_mean(scores, 0.95).tolist() == pytest.approx([0.45, 0.55])


def test_the_share_of_the_videos_is_selected(shapes, tmp_path):
    options = {'stages.frames.steps.label.share': 0.5}
    train(stand_in('baselines/dann_i3d_images_small.py', shapes, options), tmp_path)
    selected = [row['selected'] for row in rows(tmp_path / 'frames/pseudo_labels.csv')]
    assert (selected.count('1'), len(selected)) == (5, 11)
