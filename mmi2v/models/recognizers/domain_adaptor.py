from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import torch
import torch.nn.functional as F
from mmaction.registry import MODELS
from torch import Tensor, nn

from ...batch import Batch
from ...distributed import gather_rows
from ...errors import InputError, suggest
from ...seeds import seed_torch
from ...upstream.convolution import repair_convolutions
from ..heads import OutlierHead
from ..memory_bank import MemoryBank
from ..objectives import Branch, Iteration, Objective, Sizes
from .passes import run_recognizer
from .two_stream import streams_of


@dataclass(frozen=True)
class BranchInfo:
    """What the adaptor needs to know of a branch's samples."""

    size: int
    labelled: bool
    in_source: bool


@MODELS.register_module()
class DomainAdaptor(nn.Module):
    """A stock recognizer with named objectives.

    Each branch of a batch goes through the recognizer once. Its features and logits are gathered
    over ranks, so objectives see the global batch and needn't know of other processes. With two
    streams, each has its own copy of every objective and bank, and the flow's are named ``flow_*``.

    Args:
        objectives: Configs by name. ``None`` leaves one out.
        autocast: The type that the recognizer computes in. Objectives always use float32.
    """

    def __init__(
        self,
        recognizer: dict | nn.Module,
        objectives: dict[str, dict | None],
        branches: dict[str, BranchInfo],
        autocast: torch.dtype | None = None,
    ) -> None:
        super().__init__()
        self.recognizer = MODELS.build(recognizer) if isinstance(recognizer, dict) else recognizer
        repair_convolutions(self.recognizer)
        self.branch_info, self.autocast = branches, autocast
        self.objectives: Any = nn.ModuleDict()
        self.banks: Any = nn.ModuleDict()
        self._stream_of: dict[str, str] = {}
        for stream, model in streams_of(self.recognizer).items():
            self.banks[stream] = nn.ModuleDict()
            for name, config in objectives.items():
                if config is not None:
                    self._add_objective(name, MODELS.build(config), stream, _sizes(model.cls_head))
        if not any(objective.reads for objective in self.objectives.values()):
            raise InputError('No objective has a loss, so there is nothing to train.')
        self.last_step: Iteration | None = None

    @property
    def head(self) -> Any:
        return streams_of(self.recognizer)['rgb'].cls_head

    def _add_objective(self, name: str, objective: Objective, stream: str, sizes: Sizes) -> None:
        if objective.across_streams and len(streams_of(self.recognizer)) == 1:
            raise InputError(f'The objective {name!r} needs two streams. Set flow_model.')
        if objective.across_streams and stream != 'rgb':
            return
        objective.build(sizes)
        for branch in objective.branches:
            if branch not in self.branch_info:
                raise InputError(
                    f'The objective {name!r} reads the branch {branch!r}, which the config lacks. '
                    + suggest(branch, self.branch_info)
                )
            if branch in objective.labelled and not self.branch_info[branch].labelled:
                raise InputError(f'The objective {name!r} needs labels, but {branch!r} has none.')
        for branch in objective.banks:
            self.banks[stream][branch] = MemoryBank(self.branch_info[branch].size, sizes.features)
        name = name if stream == 'rgb' else f'{stream}_{name}'
        self.objectives[name], self._stream_of[name] = objective, stream

    def active_objectives(self, warming_up: bool) -> dict[str, Objective]:
        """During a warm start, only those that keep to the source."""
        return {
            name: objective
            for name, objective in self.objectives.items()
            if not warming_up or all(self.branch_info[b].in_source for b in objective.branches)
        }

    def needed_branches(self, warming_up: bool) -> list[str]:
        """The others are never decoded."""
        active = self.active_objectives(warming_up).values()
        return [name for name in self.branch_info if any(name in one.branches for one in active)]

    def forward(self, batch: Batch) -> tuple[Tensor, dict[str, Tensor]]:
        """The total loss, and the values to log: each objective's weighted loss and its extras."""
        active = self.active_objectives(batch.warming_up)
        steps = {
            stream: self._run_stream(stream, model, batch, list(active.values()))
            for stream, model in streams_of(self.recognizer).items()
        }
        self.last_step = steps['rgb'] = replace(steps['rgb'], flow=steps.get('flow'))
        seed_torch(batch.seed)  # the same on all ranks, which must compute the same loss
        losses, logged = [], {}
        for name, objective in active.items():
            values = objective(steps[self._stream_of[name]])
            if 'loss' in values:
                losses.append(objective.loss_weight * values.pop('loss'))
                logged[name] = losses[-1].detach()
            logged |= {f'{name}.{key}': value.detach() for key, value in values.items()}
        return torch.stack(losses).sum(), logged

    def _run_stream(
        self, stream: str, model: Any, batch: Batch, active: list[Objective]
    ) -> Iteration:
        device = next(model.parameters()).device
        owners = {objective.owns_statistics for objective in active} - {None}
        branches = {}
        for name, views in batch.branches.items():
            with (
                torch.set_grad_enabled(any(name in objective.reads for objective in active)),
                torch.autocast(device.type, self.autocast, enabled=self.autocast is not None),
                _frozen_statistics(model, bool(owners) and name not in owners),
            ):
                clips = views.clips[stream].to(device, non_blocking=True)
                features, logits = run_recognizer(model, clips)
                both = gather_rows(torch.cat([features, logits.mean(1)], 1), len(views.indices))
                features, logits = both.split([features.shape[1], logits.shape[2]], 1)
            indices = views.indices.to(device, non_blocking=True)
            labels = None if views.labels is None else views.labels.to(device, non_blocking=True)
            branches[name] = Branch(features, logits, indices, labels)
            if name in self.banks[stream]:
                guesses = logits[:, : model.cls_head.num_classes].argmax(1)
                self.banks[stream][name].write(indices, features, guesses)
        classify = partial(_classification_loss, model.cls_head)
        return Iteration(branches, dict(self.banks[stream]), batch.progress, classify)


def _sizes(head: Any) -> Sizes:
    doubled = isinstance(head, OutlierHead) and head.outliers
    return Sizes(head.in_channels, head.num_classes, head.num_classes * (1 + doubled))


def _classification_loss(head: Any, logits: Tensor, labels: Tensor) -> Tensor:
    """The head's ``loss_cls`` and smoothing, without the accuracy that it computes on the CPU."""
    if smoothing := head.label_smooth_eps:
        labels = F.one_hot(labels, logits.shape[1]) * (1 - smoothing) + smoothing / logits.shape[1]
    return head.loss_cls(logits, labels)


@contextmanager
def _frozen_statistics(model: nn.Module, frozen: bool) -> Iterator[None]:
    """BatchNorm goes on using the batch's statistics, but remembers none of them."""
    modules = model.modules() if frozen else ()
    norms = {m: m.momentum for m in modules if isinstance(m, nn.modules.batchnorm._BatchNorm)}
    for norm in norms:
        norm.momentum = 0.0
    yield
    for norm, momentum in norms.items():
        norm.momentum = momentum
