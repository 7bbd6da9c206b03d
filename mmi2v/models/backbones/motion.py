"""A description of the motion between two frames that needs no weights."""

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

_SIDES = (64, 32, 16)  # a shift of one pixel at each side covers slow to fast motion
MOTION_WIDTH = len(_SIDES) * 15


def describe_motion(before: Tensor, after: Tensor) -> Tensor:
    """Direction, spread, turn and place of what moves between two ``(N, C, H, W)`` batches.

    The field is normal flow, ``-dI/dt * grad I``. Still scenery adds nothing to it, and dividing
    by its total makes it blind to contrast, so it carries over between domains.

    Returns:
        ``(N, MOTION_WIDTH)``, all zero where the frames are equal.
    """
    return torch.cat([_at_one_scale(before.float(), after.float(), side) for side in _SIDES], 1)


def _at_one_scale(before: Tensor, after: Tensor, side: int) -> Tensor:
    before, after = (F.avg_pool2d(_shrunk(frame, side), 3, stride=1) for frame in (before, after))
    change, middle = after - before, (after + before) / 2
    slopes = middle.new_tensor(np.gradient(np.eye(side - 2), axis=0))
    slope_y, slope_x = slopes @ middle, middle @ slopes.T
    u, v = -(change * slope_x).sum(1), -(change * slope_y).sum(1)

    strength = (u.square() + v.square()).sqrt()  # ONNX has no hypot
    # The floor keeps sensor noise in a still scene from being scaled up into motion.
    floor = 0.02 * (slope_x**2 + slope_y**2).sum((1, 2, 3)) + 1e-12
    total = (strength.sum((1, 2)) + floor)[:, None, None]
    u, v, strength = u / total, v / total, strength / total

    # Spread and turn are taken about the centre of the motion, wherever in the frame that is.
    axis = torch.linspace(-1, 1, side - 2, device=u.device)
    weight = strength / strength.sum((1, 2), keepdim=True).clamp_min(1e-12)
    x = axis - (weight * axis).sum((1, 2), keepdim=True)
    y = axis[:, None] - (weight * axis[:, None]).sum((1, 2), keepdim=True)
    radius = (weight * (x**2 + y**2)).sum((1, 2), keepdim=True).sqrt().clamp_min(1e-3)
    x, y = x / radius, y / radius

    fields = (u, v, u.abs(), v.abs(), u * x, v * y, v * x - u * y)
    whole = torch.stack([field.sum((1, 2)) for field in fields], 1)
    quarters = _shrunk(torch.stack([u, v], 1), 2).flatten(1) * (side - 2) ** 2 / 4
    return torch.cat([whole, quarters], 1)


def _shrunk(pictures: Tensor, side: int) -> Tensor:
    """Adaptive average pooling as two products, which are quicker, and which ONNX has."""
    down, across = (pictures.new_tensor(_pooling(int(size), side)) for size in pictures.shape[2:])
    return down.T @ (pictures @ across)


def _pooling(size: int, side: int) -> np.ndarray:
    edges = np.arange(side + 1) * size / side
    places = np.arange(size)[:, None]
    is_inside = (np.floor(edges[:-1]) <= places) & (places < np.ceil(edges[1:]))
    return is_inside / is_inside.sum(0)
