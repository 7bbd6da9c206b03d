"""Sends the branches of a batch through one stream, and gathers the results over the ranks."""

from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass

import torch
from mmaction.models.recognizers import BaseRecognizer
from torch import Tensor, nn

from ...distributed import gather_rows, rank_and_world, share_of
from ...errors import InputError
from ...structures.batch import Views
from ..objectives import Branch, Mix
from .passes import guess_without_dropout, run_recognizer


@dataclass(frozen=True)
class Wishes:
    """What the objectives want of one branch's pass."""

    gradient: bool = False
    over_time: bool = False
    guesses: bool = False
    moves_statistics: bool = True


def run_branch(
    model: BaseRecognizer,
    views: Views,
    stream: str,
    wishes: Wishes,
    autocast: torch.dtype | None,
) -> tuple[Branch, Tensor]:
    """The global batch's outputs and, if they are wished for, its guesses without dropout."""
    device = next(model.parameters()).device
    precision = torch.autocast(device.type, autocast) if autocast else nullcontext()
    total = global_size(views)
    with torch.set_grad_enabled(wishes.gradient):
        with precision, statistics_held(model, not wishes.moves_statistics):
            done = run_recognizer(model, views.clips[stream].to(device, non_blocking=True))
            whole_numbers = [part.to(device, non_blocking=True) for part in views[1:3]]
            if wishes.guesses:
                whole_numbers.append(guess_without_dropout(model.cls_head, done))
        widths = [done.features.shape[1], done.logits.shape[2]]
        both = gather_rows(torch.cat([done.features, done.logits.mean(1)], 1), total)
        features, logits = both.split(widths, 1)
        over_time = gather_rows(done.over_time(), total) if wishes.over_time else None
    columns = gather_rows(torch.stack(whole_numbers, 1), total)
    labels = columns[:, 1] if views.set_info.labelled else None
    return Branch(features, logits, columns[:, 0], labels, over_time), columns[:, -1]


def mix_views(
    name: str, mix: Mix, branches: dict[str, Views], seed: int, device: torch.device
) -> tuple[Views, Tensor]:
    """This rank's share of a mixed branch, and the global batch's draws."""
    first = branches[mix.first]
    second = branches[mix.second]
    if global_size(first) != global_size(second):
        raise InputError(f'To be mixed into {name!r}, two branches need the same batch size.')
    generator = torch.Generator().manual_seed(seed)
    draws = torch.rand(global_size(first), generator=generator).to(device)
    own = draws[share_of(len(draws), *rank_and_world())]
    clips = {}
    for stream, clip in first.clips.items():
        pair = clip.to(device).float(), second.clips[stream].to(device).float()
        clips[stream] = mix.combine(*pair, own.view(-1, *[1] * (clip.ndim - 1)))
    return first._replace(clips=clips), draws


def global_size(views: Views) -> int:
    return views.quota or len(views.indices) * rank_and_world()[1]


@contextmanager
def statistics_held(model: nn.Module, held: bool = True) -> Iterator[None]:
    """BatchNorm goes on using the batch's statistics, but remembers none of them."""
    modules = model.modules() if held else ()
    norms = {m: m.momentum for m in modules if isinstance(m, nn.modules.batchnorm._BatchNorm)}
    for norm in norms:
        norm.momentum = 0.0
    try:
        yield
    finally:  # a recomputation ends by an exception, as soon as it has what it needs
        for norm, momentum in norms.items():
            norm.momentum = momentum
