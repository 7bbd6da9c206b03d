"""How a global batch is split over processes, and put together again."""

from typing import Any

import torch
import torch.distributed as dist
from torch import Tensor


def rank_and_world() -> tuple[int, int]:
    return (dist.get_rank(), dist.get_world_size()) if dist.is_initialized() else (0, 1)


def share_of(total: int, rank: int, world: int) -> slice:
    """A rank's run of ``total`` samples. Runs differ in length by one at most."""
    return slice(total * rank // world, total * (rank + 1) // world)


def gather_rows(rows: Tensor, total: int) -> Tensor:
    """All ranks' rows in sampler order, with gradient."""
    return rows if rank_and_world()[1] == 1 else _GatherRows.apply(rows, total)


class _GatherRows(torch.autograd.Function):
    """Every rank computes the same loss from the gathered rows, so all get the same gradient.

    Summing it over ranks is then a multiplication, and needs no second exchange. DDP's mean over
    ranks takes the factor out again.
    """

    @staticmethod
    def forward(ctx: Any, rows: Tensor, total: int) -> Tensor:
        rank, ctx.world = rank_and_world()
        ctx.share = share_of(total, rank, ctx.world)
        gathered = rows.new_zeros(total, *rows.shape[1:])
        gathered[ctx.share] = rows
        dist.all_reduce(gathered)  # unlike all_gather, it takes unequal shares
        return gathered

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor, None]:  # type: ignore[override]
        return gradient[ctx.share] * ctx.world, None
