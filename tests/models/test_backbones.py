import math

import pytest
import torch
import torch.nn.functional as F

from mmi2v.models import FrozenFrames, InceptionI3D
from mmi2v.models.backbones.inception_i3d import pad_same
from mmi2v.models.backbones.motion import describe_motion


def test_i3d_has_the_usual_names_and_size():
    shapes = {
        k: tuple(v.shape) for k, v in InceptionI3D().state_dict().items() if 'num_batches' not in k
    }
    assert len(shapes) + 2 == 287
    assert sum(p.numel() for p in InceptionI3D().parameters()) + 1025 * 400 == 12_697_264
    assert shapes['Conv3d_1a_7x7.conv3d.weight'] == (64, 3, 7, 7, 7)
    assert shapes['Mixed_4e.b2b.conv3d.weight'] == (64, 32, 3, 3, 3)
    assert shapes['Mixed_5c.b3b.bn.running_var'] == (128,)
    norm = InceptionI3D().Mixed_3b.b0.bn
    assert (norm.eps, norm.momentum) == (1e-3, 0.01)


@pytest.mark.parametrize(
    'size, kernel, stride, front, back',
    [
        (8, 7, 2, 2, 3),
        (9, 7, 2, 3, 3),
        (8, 3, 2, 0, 1),
        (9, 3, 2, 1, 1),
        (7, 2, 2, 0, 1),
        (8, 2, 2, 0, 0),
        (5, 3, 1, 1, 1),
    ],
)
def test_same_padding_puts_the_smaller_half_in_front(size, kernel, stride, front, back):
    padded = pad_same(torch.ones(1, 1, 1, size, 1), (1, kernel, 1), (1, stride, 1))
    assert padded.flatten().tolist() == [0] * front + [1] * size + [0] * back


@pytest.mark.parametrize('shape', [(8, 64, 64), (9, 65, 47)])
def test_i3d_pads_every_layer_as_tensorflow_does(shape):
    torch.manual_seed(0)
    model, clip = InceptionI3D(in_channels=2).eval(), torch.randn(1, 2, *shape)
    checked = []

    def check(unit, inputs, output):
        kernel, stride = unit.conv3d.kernel_size, unit.conv3d.stride
        plain = F.conv3d(pad_same(inputs[0], kernel, stride), unit.conv3d.weight, stride=stride)
        checked.append(torch.allclose(output, F.relu(unit.bn(plain)), atol=1e-5))

    for unit in (module for module in model.modules() if hasattr(module, 'conv3d')):
        unit.register_forward_hook(check)
    with torch.no_grad():
        sizes = (math.ceil(n / step) for n, step in zip(shape, (8, 32, 32), strict=True))
        assert model(clip).shape == (1, 1024, *sizes)
    assert checked == [True] * 57


def square_at(x, brightness=200.0):
    frame = torch.full((1, 3, 64, 64), 30.0)
    frame[..., 20:36, x : x + 16] = brightness
    return frame


def test_motion_tells_direction_and_ignores_stillness_and_contrast():
    right = describe_motion(square_at(20), square_at(22))[0]
    assert right[0] > 0.7 and abs(right[1]) < 1e-4
    assert describe_motion(square_at(22), square_at(20))[0, 0] == pytest.approx(-right[0])
    torch.testing.assert_close(
        describe_motion(square_at(20, 50), square_at(22, 50))[0], right, atol=1e-4, rtol=0
    )
    assert describe_motion(square_at(20), square_at(20)).eq(0).all()


def test_frozen_frames_never_learns_and_takes_its_own_features():
    backbone = FrozenFrames(architecture='test_resnet').train()
    before, pixels = (
        {k: v.clone() for k, v in backbone.state_dict().items()},
        torch.rand(2, 3, 4, 32, 32) * 255,
    )
    assert backbone(pixels).equal(backbone(backbone.encode(pixels)))
    assert not backbone(pixels).requires_grad
    assert all(value.equal(before[name]) for name, value in backbone.state_dict().items())
