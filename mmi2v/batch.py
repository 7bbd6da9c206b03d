"""What the datasets hand to the model for one training step."""

from typing import NamedTuple

from torch import Tensor


class Views(NamedTuple):
    """One branch: this rank's clips by stream, and the global batch's indices and labels."""

    clips: dict[str, Tensor]
    indices: Tensor
    labels: Tensor | None


class Batch(NamedTuple):
    """``seed`` is the same on every rank. ``progress`` is finished epochs over all epochs."""

    branches: dict[str, Views]
    seed: int = 0
    progress: float = 0.0
    warming_up: bool = False
