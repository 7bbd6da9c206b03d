import numpy as np
import pytest
import torch
import torch.nn.functional as F
from torch import nn

from mmi2v.acceleration import int8
from mmi2v.acceleration.int8 import with_int8_layers
from mmi2v.acceleration.tracing import traced
from mmi2v.fileio.store import FrameStore
from mmi2v.labelling.graph import Graph, is_still
from mmi2v.models import FrozenFrames
from mmi2v.models.backbones import encoder_graph
from mmi2v.models.backbones.motion import MOTION_WIDTH


def relative_error(layer, tokens):
    graph = Graph(traced(with_int8_layers(nn.Sequential(layer)), dict(tokens=tokens), ['out']))
    expected = layer(tokens).detach().numpy()
    return np.linalg.norm(graph.run(tokens.numpy())[0] - expected) / np.linalg.norm(expected)


def test_a_huge_channel_leaves_the_others_their_precision(monkeypatch):
    torch.manual_seed(0)
    layer, tokens = nn.Linear(256, 64), torch.randn(50, 256)
    tokens[:, 7] = 100
    layer.weight.data[:, 7] = 0
    error = relative_error(layer, tokens)
    monkeypatch.setattr(int8, '_HADAMARD', 32**0.5 * torch.eye(32))
    assert error < 0.08 and error < 0.7 * relative_error(layer, tokens)


def test_the_largest_products_do_not_overflow():
    layer, tokens = nn.Linear(64, 16, bias=False), torch.zeros(8, 64)
    # The rotation turns each of these into equal values throughout.
    tokens[:, ::32] = 1
    layer.weight.data = tokens[:1].repeat(16, 1)
    assert relative_error(layer, tokens) < 0.01


def encoders(seed=0, size=32):
    torch.manual_seed(seed)
    exact, fast = (FrozenFrames(None, 'xclip-test', size, int8=on) for on in (False, True))
    fast.load_state_dict(exact.state_dict())
    return exact, fast


@pytest.mark.parametrize('shape', [(16, 32, 32), (2, 32, 32), (6, 48, 70)])
def test_the_graph_gives_the_encoders_features(shape):
    exact, fast = encoders()
    pixels = torch.randint(256, (2, 3, *shape))
    expected, found = exact.encode(pixels), fast.encode(pixels)
    assert not found.equal(expected)
    assert F.cosine_similarity(found, expected, dim=2).min() > 0.999
    motion = slice(-MOTION_WIDTH, None)
    torch.testing.assert_close(found[..., motion], expected[..., motion], atol=1e-4, rtol=0)


def test_new_weights_get_a_new_graph(tmp_path, monkeypatch):
    store, pixels = FrameStore(tmp_path), torch.randint(256, (1, 3, 4, 32, 32))
    fast, other = encoders(0)[1], encoders(1)[1]
    first = encoder_graph.encoder_graph(fast, (32, 32), store)
    fast.load_state_dict(other.state_dict())
    assert fast.encode(pixels).equal(other.encode(pixels))

    monkeypatch.setattr(encoder_graph, '_trace', None)
    assert encoder_graph.encoder_graph(encoders(0)[1], (32, 32), store).digest == first.digest


def test_a_still_clip_costs_one_step_unless_one_small_thing_moves(monkeypatch):
    generator = np.random.default_rng(0)
    scene = generator.integers(10, 240, (224, 224, 3))
    clip = (scene + generator.integers(-2, 3, (16, 224, 224, 3))).astype(np.uint8)
    exact, fast = encoders(size=224)
    graph, shown = encoder_graph.encoder_graph(fast, (224, 224)), []
    run = graph.run
    monkeypatch.setattr(graph, 'run', lambda pixels: shown.append(len(pixels)) or run(pixels))
    found = torch.from_numpy(graph.encode(clip))
    expected = exact.encode(torch.from_numpy(clip).permute(3, 0, 1, 2)[None])[0]
    appearances = found[:, :-MOTION_WIDTH], expected[:, :-MOTION_WIDTH]
    assert shown == [2] and F.cosine_similarity(*appearances).min() > 0.999

    clip[9, 101:105, 51:55] += 15
    assert not is_still(clip)
