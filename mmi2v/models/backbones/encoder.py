from typing import Protocol, runtime_checkable

from torch import Tensor


@runtime_checkable
class Encoder(Protocol):
    """A backbone that is never trained, so that its output for each file can be cached.

    Its ``forward`` takes pixels, or what ``encode`` made of them.
    """

    def encode(self, pixels: Tensor) -> Tensor:
        """``(N, 3, frames, H, W)`` from 0 to 255, to features over time, ``(N, T, D)``."""
