"""Turns a frozen encoder into the 8-bit graph that runs in its place on a CPU."""

import threading
from weakref import WeakKeyDictionary

import numpy as np
import torch
from torch import Tensor, nn

from ...acceleration.int8 import Int8Linear, with_int8_layers
from ...acceleration.tracing import traced
from ...code_identity import code_digests
from ...fileio.features import load_array, save_array
from ...fileio.store import FrameStore, digest_of
from ...labelling.graph import EncoderGraph
from .encoder import weights_digest

# Raise it when the same weights would give another graph.
_GRAPH_VERSION = 1
_GRAPHS: WeakKeyDictionary[nn.Module, tuple[str, EncoderGraph]] = WeakKeyDictionary()
_BUILDING = threading.Lock()


class _OneClip(nn.Module):
    """``(2T, H, W, 3)`` bytes to ``(T, D)`` features."""

    def __init__(self, encoder: nn.Module) -> None:
        super().__init__()
        self.encoder = encoder

    def forward(self, clip: Tensor) -> Tensor:
        return self.encoder.encode(clip.permute(3, 0, 1, 2)[None])[0]  # type: ignore[operator]


def encoder_graph(
    encoder: nn.Module, size: tuple[int, int], store: FrameStore | None = None
) -> EncoderGraph:
    """The graph for frames of that size. It takes seconds to make, so a ``store`` keeps it."""
    with _BUILDING:
        name = digest_of([weights_digest(encoder), size])
        if encoder not in _GRAPHS or _GRAPHS[encoder][0] != name:
            content = _stored(encoder, size, store, name) if store else _trace(encoder, size)
            _GRAPHS[encoder] = name, EncoderGraph(content)
        return _GRAPHS[encoder][1]


def _stored(encoder: nn.Module, size: tuple[int, int], store: FrameStore, name: str) -> bytes:
    classes = [Int8Linear, _OneClip, *map(type, encoder.modules())]
    code = code_digests(classes, ('mmi2v.models.backbones', 'mmi2v.acceleration'))
    key = digest_of([name, code, _GRAPH_VERSION])
    if (stored := load_array(store, key)) is not None:
        return stored.tobytes()
    content = _trace(encoder, size)
    save_array(store, key, np.frombuffer(content, np.uint8))
    return content


def _trace(encoder: nn.Module, size: tuple[int, int]) -> bytes:
    model = _OneClip(with_int8_layers(encoder))
    clip = torch.zeros(2, *size, 3, dtype=torch.uint8)
    return traced(model, dict(rgb=clip), ['features'], any_length=True)
