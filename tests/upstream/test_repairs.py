import copy

import torch
from torch import nn

from mmi2v.models import InceptionI3D
from mmi2v.models.recognizers.building import build_recognizer
from mmi2v.models.recognizers.passes import run_recognizer
from mmi2v.upstream.convolution import onednn_for_single_clips
from mmi2v.upstream.sync_batch_norm import synchronise_batch_norm


def test_sync_batch_norm_keeps_timms_activations_and_leaves_a_frozen_backbone_alone():
    head = dict(type='TSNHead', in_channels=256)
    config = dict(type='Recognizer2D', backbone=dict(type='timm.test_efficientnet'), cls_head=head)
    plain, clip = build_recognizer(config, 2, (32, 32)).eval(), torch.rand(1, 1, 2, 32, 32, 3)
    synced = synchronise_batch_norm(copy.deepcopy(plain)).eval()
    assert isinstance(synced.backbone.bn1, nn.SyncBatchNorm)
    torch.testing.assert_close(run_recognizer(synced, clip), run_recognizer(plain, clip))

    plain.backbone.requires_grad_(False)
    assert not isinstance(synchronise_batch_norm(plain).backbone.bn1, nn.SyncBatchNorm)


def test_the_fast_convolution_gives_the_same_and_is_undone():
    model, clip = InceptionI3D().eval(), torch.randn(1, 3, 4, 33, 32)
    with torch.no_grad():
        with onednn_for_single_clips(model):
            fast = model(clip)
        torch.testing.assert_close(fast, model(clip), rtol=1e-4, atol=1e-9)
    assert '_conv_forward' not in vars(model.Mixed_3b.b0.conv3d)
