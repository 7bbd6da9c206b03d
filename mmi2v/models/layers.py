"""Small layers that heads and objectives share."""

from torch import Tensor, nn


def reverse_gradient(x: Tensor, strength: float) -> Tensor:
    """``x`` itself, with its gradient multiplied by ``-strength`` (Ganin et al., 2016)."""
    fixed = x.detach()
    return fixed - strength * (x - fixed)


def two_layers(width: int, hidden: int, outputs: int) -> nn.Module:
    return nn.Sequential(nn.Linear(width, hidden), nn.ReLU(), nn.Linear(hidden, outputs))


def pool_space(maps: Tensor) -> Tensor:
    """``(N, D, T, H, W)`` to ``(N, T, D)``."""
    return maps.flatten(3).mean(3).transpose(1, 2)


def as_maps(over_time: Tensor) -> Tensor:
    """``(N, T, D)`` to ``(N, D, T, 1, 1)``, which is what a 3-D head takes."""
    return over_time.transpose(1, 2)[..., None, None]
