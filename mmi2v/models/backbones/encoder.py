"""What a backbone may offer beyond ``forward``."""

import hashlib
from typing import Protocol, runtime_checkable
from weakref import WeakKeyDictionary

from torch import Tensor, nn

_DIGESTS: WeakKeyDictionary[nn.Module, tuple[list[int], str]] = WeakKeyDictionary()


@runtime_checkable
class Encoder(Protocol):
    """A backbone that is never trained, so that its output for each file can be cached.

    Its ``forward`` takes pixels, or what ``encode`` made of them.
    """

    def encode(self, pixels: Tensor) -> Tensor:
        """``(N, 3, frames, H, W)`` from 0 to 255, to features over time, ``(N, T, D)``."""


@runtime_checkable
class CompletesConfig(Protocol):
    """A backbone whose config depends on the frames' size, or on the name of its weights."""

    @staticmethod
    def complete_config(config: dict, size: tuple[int, int]) -> dict:
        """A config that builds the same module even without its ``pretrained``."""


@runtime_checkable
class LoadsWeights(Protocol):
    """A backbone that reads its ``pretrained`` weights in its own way."""

    def load_pretrained(self, weights: str) -> None: ...


def weights_digest(model: nn.Module) -> str:
    """Names a frozen model's weights. They are read again only after others have been loaded."""
    tensors = (*model.parameters(), *model.buffers())
    versions = [tensor._version for tensor in tensors]
    if model not in _DIGESTS or _DIGESTS[model][0] != versions:
        digest = hashlib.sha256()
        for tensor in tensors:
            digest.update(tensor.detach().cpu().contiguous().numpy().data)
        _DIGESTS[model] = versions, digest.hexdigest()
    return _DIGESTS[model][1]
