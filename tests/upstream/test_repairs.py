import copy
import multiprocessing

import pytest
import torch
from support import tiny_3d
from torch import nn

from mmi2v.acceleration.layout import use_channels_last
from mmi2v.models import DomainAdaptor, InceptionI3D
from mmi2v.models.recognizers.building import build_recognizer
from mmi2v.models.recognizers.passes import run_recognizer
from mmi2v.upstream.convolution import repair_convolutions
from mmi2v.upstream.runner import RepairedRunner
from mmi2v.upstream.sync_batch_norm import synchronise_batch_norm


@pytest.fixture(autouse=True)
def _on_any_processor(monkeypatch):
    monkeypatch.setattr('mmi2v.upstream.convolution.has_defect', lambda: True)


def test_sync_batch_norm_keeps_timms_activations_and_leaves_a_frozen_backbone_alone():
    head = dict(type='TSNHead', in_channels=256)
    config = dict(type='Recognizer2D', backbone=dict(type='timm.test_efficientnet'), cls_head=head)
    plain, clip = build_recognizer(config, 2, (32, 32)).eval(), torch.rand(1, 1, 2, 32, 32, 3)
    synced = synchronise_batch_norm(copy.deepcopy(plain)).eval()
    assert isinstance(synced.backbone.bn1, nn.SyncBatchNorm)
    torch.testing.assert_close(run_recognizer(synced, clip)[:2], run_recognizer(plain, clip)[:2])

    plain.backbone.requires_grad_(False)
    assert not isinstance(synchronise_batch_norm(plain).backbone.bn1, nn.SyncBatchNorm)


def test_loaders_fork_whatever_pythons_default_is_and_nobody_is_warned(tmp_path, recwarn):
    multiprocessing.set_start_method('forkserver', force=True)
    RepairedRunner(model=nn.Linear(1, 1), work_dir=str(tmp_path))
    assert multiprocessing.get_start_method() == 'fork'
    assert not [warning for warning in recwarn if 'start method' in str(warning.message)]


def test_a_repaired_convolution_gives_the_same_and_a_copy_uses_its_own_weights():
    model, clip = InceptionI3D().eval(), torch.randn(1, 3, 4, 33, 32)
    with torch.no_grad():
        expected = model(clip)
        repair_convolutions(model)
        copied = copy.deepcopy(model)
        model.Mixed_5c.b0.conv3d.weight.zero_()
        torch.testing.assert_close(copied(clip), expected, rtol=1e-4, atol=1e-9)


@pytest.mark.parametrize('bfloat16', [False, True])
@pytest.mark.parametrize(
    'shape, kernel, stride',
    [
        ((2, 7, 7), (3, 3, 3), 1),  # Inception I3D's last blocks, on 16 frames
        ((2, 14, 14), (3, 1, 1), 1),  # ResNet I3D's
        ((4, 16, 16), (5, 7, 7), 2),
        ((7, 16, 16), (7, 7, 7), 2),
        ((3, 1, 1), (1, 3, 3), 2),
        ((8, 9, 9), (3, 3, 3), 1),
        ((1, 1), (3, 3), 2),
        ((8, 3), (3, 3), 4),
    ],
)
def test_convolutions_of_small_maps_have_the_gradients_of_float64(shape, kernel, stride, bfloat16):
    torch.manual_seed(0)
    kind = nn.Conv3d if len(shape) == 3 else nn.Conv2d
    ours = kind(16, 24, kernel, stride, [side // 2 for side in kernel])
    exact, maps = copy.deepcopy(ours).double(), torch.randn(2, 16, *shape)
    use_channels_last(ours)
    repair_convolutions(ours)
    results = []
    for layer in (ours, exact):
        inputs = maps.to(layer.weight.dtype, copy=True).requires_grad_()
        with torch.autocast('cpu', enabled=bfloat16 and layer is ours):
            outputs = layer(inputs)
        outputs.double().square().sum().backward()
        results.append((outputs.detach(), inputs.grad, layer.weight.grad))
    for found, expected in zip(*results, strict=True):
        assert (found - expected).norm() < (0.02 if bfloat16 else 1e-5) * expected.norm()


def test_a_strided_pointwise_kernel_over_three_channels_has_the_gradient_of_float64():
    ours = nn.Conv2d(3, 64, 1, 2)
    exact = copy.deepcopy(ours).double()
    repair_convolutions(ours)
    maps = torch.randn(16, 3, 31, 32).to(memory_format=torch.channels_last)
    for layer in (ours, exact):
        layer(maps.to(layer.weight.dtype)).square().mean().backward()
    torch.testing.assert_close(ours.weight.grad, exact.weight.grad.float())


def test_the_adaptor_trains_through_the_repaired_convolutions():
    objectives = dict(source=dict(type='CrossEntropyObjective', branch='source'))
    recognizer = build_recognizer(tiny_3d(), 2, (32, 32))
    DomainAdaptor(recognizer, objectives, torch.bfloat16)
    stem, pixel = recognizer.backbone.conv1.conv, torch.randn(2, 3, 1, 1, 1)
    exact = stem(pixel)
    with torch.autocast('cpu'):  # so small a map must be convolved in float32, and then rounded
        assert stem(pixel).equal(exact.bfloat16())
