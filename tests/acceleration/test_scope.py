"""The speed tricks touch nothing beyond their block, and fall away where they can't work."""

import subprocess
import sys

import pytest
import torch
from support import tiny_3d
from torch import nn

from mmi2v.acceleration import allocator, linear
from mmi2v.acceleration.fusing import FusedBlocks
from mmi2v.acceleration.tracing import traced
from mmi2v.acceleration.undrawn_weights import UndrawnWeights
from mmi2v.engine.inference import Predictor
from mmi2v.labelling.graph import Graph
from mmi2v.models.recognizers.building import build_recognizer


@pytest.fixture
def backbone(monkeypatch):
    monkeypatch.setattr(linear, 'has_avx512', lambda: True)
    recognizer = build_recognizer(tiny_3d(), 2, (16, 16)).eval().requires_grad_(False)
    return nn.Sequential(recognizer.backbone, nn.Flatten(), nn.LazyLinear(3))


@pytest.mark.parametrize('bias', [False, True])
def test_the_fast_linear_layer_gives_the_same_and_keeps_gradients(backbone, bias):
    layer = nn.Linear(24, 7, bias)
    rows = torch.randn(3, 24, 5).transpose(1, 2)
    with linear.fast_linear_layers():
        tracked = layer(rows)
        with torch.no_grad():
            fast = layer(rows)
    assert tracked.requires_grad
    torch.testing.assert_close(fast, layer(rows))


def test_only_parameters_go_undrawn_and_only_inside_the_block():
    before = torch.get_rng_state()
    with UndrawnWeights():
        nn.Linear(8, 8), nn.Embedding(8, 8), nn.Conv3d(2, 2, 3)
        assert torch.get_rng_state().equal(before)
        assert nn.init.uniform_(torch.zeros(3), 1, 2).min() >= 1
    assert nn.init.uniform_(nn.Parameter(torch.zeros(3)), 1, 2).min() >= 1


def test_a_trace_holds_no_private_operator(backbone):
    clip = torch.randn(1, 3, 4, 16, 16)
    expected = backbone(clip).detach()
    with FusedBlocks(backbone).in_use(), linear.fast_linear_layers():
        graph = Graph(traced(backbone, dict(clip=clip), ['maps']))
    found = torch.from_numpy(graph.run(clip.numpy())[0])
    torch.testing.assert_close(found, expected, atol=1e-4, rtol=1e-4)


def test_without_the_private_operators_the_plain_layers_run(backbone, monkeypatch):
    clip = torch.randn(1, 3, 4, 16, 16)
    expected = backbone(clip)
    monkeypatch.setattr(torch.ops, 'mkldnn', object())
    with torch.no_grad(), FusedBlocks(backbone).in_use(), linear.fast_linear_layers():
        assert backbone(clip).equal(expected)


def test_a_cpu_without_bfloat16_predicts_in_float32(monkeypatch):
    monkeypatch.setattr('mmi2v.engine.inference.cpu_has_bfloat16', lambda: False)
    recognizer = build_recognizer(tiny_3d(), 2, (16, 16))
    clips = dict(rgb=torch.randn(1, 4, 16, 16, 3))
    exact = Predictor(recognizer).single(clips)[0]
    assert Predictor(recognizer, torch.bfloat16).single(clips)[0].equal(exact)


@pytest.mark.parametrize('variable', ['MALLOC_ARENA_MAX', 'MALLOC_TRIM_THRESHOLD_'])
def test_a_users_allocator_settings_stand(monkeypatch, variable):
    monkeypatch.setenv(variable, '2')
    monkeypatch.setattr(allocator.ctypes, 'CDLL', lambda _: pytest.fail('It was retuned.'))
    with allocator.keeping_freed_memory():
        pass


def test_importing_the_plugin_is_quiet_and_leaves_no_filter_of_ours():
    script = """
import warnings, mmi2v.workflow, mmi2v.steps
print([f for f in warnings.filters if f[1] and ('Multi' in f[1].pattern or 'pkg_' in f[1].pattern)])
"""
    done = subprocess.run([sys.executable, '-c', script], capture_output=True, text=True)
    assert done.stdout == '[]\n' and 'Deformable' not in done.stderr
