import pytest
import torch
from support import stand_in, tiny_3d, train
from torch import nn

from mmi2v.apis.predicting import open_run
from mmi2v.engine.inference import Predictor
from mmi2v.fileio.domains import list_unlabelled
from mmi2v.fileio.scan import scan
from mmi2v.models.recognizers.building import build_recognizer
from mmi2v.models.recognizers.two_stream import predict_clips

TSM = dict(
    type='Recognizer2D',
    backbone=dict(type='ResNetTSM', depth=18, num_segments=4, pretrained2d=False),
    cls_head=dict(type='TSMHead', in_channels=512, num_segments=4),
)


@pytest.mark.parametrize('autocast', [None, torch.bfloat16])
@pytest.mark.parametrize('size', [8, 40])
@pytest.mark.parametrize('config', [tiny_3d(), TSM])
def test_fused_layers_give_the_models_own_features(config, size, autocast):
    torch.manual_seed(0)
    recognizer = build_recognizer(config, 3, (size, size)).eval()
    for norm in recognizer.modules():
        if isinstance(norm, nn.modules.batchnorm._BatchNorm):
            for values in (norm.weight, norm.bias, norm.running_mean, norm.running_var):
                values.data.uniform_(0.5, 1.5)
    clips = dict(rgb=torch.randn(1, 4, size, size, 3))
    expected = predict_clips(recognizer, clips)[1]['rgb'][0]
    found = Predictor(recognizer, autocast).single(clips)[1]['rgb'][0]
    assert (found - expected).norm() < (0.02 if autocast else 1e-5) * expected.norm()
    assert predict_clips(recognizer, clips)[1]['rgb'][0].equal(expected)


def test_videos_labelled_side_by_side_get_the_scores_of_one_thread(clips, tmp_path):
    train(stand_in('dirp/i3d_u2h.py', clips), tmp_path)
    model, recognizer = open_run(tmp_path)
    segments = scan(list_unlabelled(clips / 'target'), model.store, 'the videos')
    threads, scores = torch.get_num_threads(), []
    for count in (1, 3, threads):
        torch.set_num_threads(count)
        scores.append(model.predict(recognizer, segments, 'the videos').scores)
        assert torch.get_num_threads() == count
    assert (scores[0] == scores[1]).all() and len({row.tobytes() for row in scores[0]}) == 7
