"""Trades time for memory: a backbone's blocks forget their activations, and make them again."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from functools import partial

import torch
from torch import nn
from torch.utils.checkpoint import checkpoint

from ...patching import forwards_replaced
from .branch_runner import statistics_held
from .two_stream import streams_of


def blocks_of(recognizer: nn.Module) -> list[nn.Module]:
    """The parts of its backbones that train, with lists and sequences of them taken apart."""
    backbones = (stream.backbone for stream in streams_of(recognizer).values())
    return [block for backbone in backbones for block in _blocks(backbone)]


@contextmanager
def recomputing(recognizer: nn.Module) -> Iterator[None]:
    """The results and gradients are the same. It must span the backward pass too."""
    forwards = {block: partial(_run, block, block.forward) for block in blocks_of(recognizer)}
    with forwards_replaced(forwards):
        yield


def _blocks(module: nn.Module) -> Iterator[nn.Module]:
    for child in module.children():
        if isinstance(child, nn.Sequential | nn.ModuleList):
            yield from _blocks(child)
        # A lone layer saves nothing by it, and an in-place ReLU may follow.
        elif any(child.children()) and any(p.requires_grad for p in child.parameters()):
            yield child


def _run(block: nn.Module, forward: Callable, *args: object, **kwargs: object) -> object:
    if not torch.is_grad_enabled():
        return forward(*args, **kwargs)

    def contexts() -> tuple:
        """BatchNorm must not count the batch twice."""
        return nullcontext(), statistics_held(block)

    return checkpoint(partial(forward, **kwargs), *args, use_reentrant=False, context_fn=contexts)
