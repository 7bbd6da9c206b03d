"""How a global batch is split over processes, and put together again."""

import torch
import torch.distributed as dist
from torch import Tensor
from torch.autograd.function import FunctionCtx

from .cores import is_working_alone


def rank_and_world() -> tuple[int, int]:
    is_shared = dist.is_initialized() and not is_working_alone()
    return (dist.get_rank(), dist.get_world_size()) if is_shared else (0, 1)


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
    def forward(ctx: FunctionCtx, rows: Tensor, total: int) -> Tensor:
        gathered = rows.new_zeros(total, *rows.shape[1:])
        gathered[share_of(total, *rank_and_world())] = rows
        dist.all_reduce(gathered)  # unlike all_gather, it takes unequal shares
        return gathered

    @staticmethod
    def backward(ctx: FunctionCtx, gradient: Tensor) -> tuple[Tensor, None]:  # type: ignore[override]
        rank, world = rank_and_world()
        return gradient[share_of(len(gradient), rank, world)] * world, None
