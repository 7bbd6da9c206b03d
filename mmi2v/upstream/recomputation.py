"""``with_cp=True`` uses re-entrant checkpointing, which DDP refuses when a backbone runs twice."""

import sys
from functools import partial
from types import SimpleNamespace

import torch.utils.checkpoint
from torch import nn


def allow_several_passes(model: nn.Module) -> None:
    non_reentrant = partial(torch.utils.checkpoint.checkpoint, use_reentrant=False)
    for module in model.modules():
        if getattr(module, 'with_cp', False):
            for owner in type(module).__mro__:
                names = vars(sys.modules[owner.__module__])
                for alias in ('cp', 'checkpoint'):
                    if names.get(alias) is torch.utils.checkpoint:
                        names[alias] = SimpleNamespace(checkpoint=non_reentrant)
