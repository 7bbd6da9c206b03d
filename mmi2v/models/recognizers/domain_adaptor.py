from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import partial

import torch
import torch.nn.functional as F
from mmaction.models.heads import BaseHead
from mmaction.models.recognizers import BaseRecognizer
from mmaction.registry import MODELS
from mmaction.utils import SampleList
from mmengine.logging import MessageHub
from mmengine.model import BaseDataPreprocessor, BaseModel
from torch import Tensor, nn

from ...datasets.collating import LoadedBatch, as_batch
from ...distributed import rank_and_world
from ...errors import InputError, suggest
from ...seeds import derive_seed, seed_torch
from ...structures.batch import Batch, Moment, SetInfo
from ...upstream.convolution import repair_convolutions
from ..heads.kinds import ScoringHead
from ..memory_bank import MemoryBank
from ..objectives import Branch, Iteration, Objective, Sizes
from .branch_runner import Wishes, mix_views, run_branch
from .building import build_uninitialised, initialise
from .teacher import Teacher
from .two_stream import streams_of

_RECOGNIZER = 'recognizer.'


@dataclass
class Memory:
    """What an adaptor keeps for every sample. It is no buffer, which hooks would average.

    Attributes:
        banks: By stream, and then by branch.
        labels: What objectives have relabelled, by set.
        is_filled: Whether a pass over the whole sets has filled the banks.
    """

    banks: nn.ModuleDict = field(default_factory=nn.ModuleDict)
    labels: dict[str, Tensor] = field(default_factory=dict)
    is_filled: bool = False

    def banks_of(self, stream: str) -> dict[str, MemoryBank]:
        return dict(self.banks[stream].named_children())  # type: ignore[arg-type]


class _BranchPreprocessor(BaseDataPreprocessor):
    """Clips stay bytes on the host, until the pass of their own branch."""

    def forward(self, data: LoadedBatch, training: bool = False) -> dict[str, Batch]:
        return dict(inputs=as_batch(data))


@MODELS.register_module()
class DomainAdaptor(BaseModel):
    """A stock recognizer with named objectives.

    Each branch of a batch goes through the recognizer once. Its features and logits are gathered
    over ranks, so objectives see the global batch and needn't know of other processes. With two
    streams, each has its own copy of every objective and bank, and the flow's are named ``flow_*``.

    It validates as its recognizer does, and its ``state_dict`` has the recognizer's own names, so
    checkpoints pass between the two. A stock dataset's batch is the one branch ``source``.

    Example:
        ::

            dict(
                type='DomainAdaptor',
                recognizer=dict(type='Recognizer3D', …),
                objectives=dict(
                    source=dict(type='CrossEntropyObjective', branch='source'),
                    bnm=dict(type='BNMObjective', branch='target'),
                ),
            )

    Args:
        objectives: Configs by name. ``None`` leaves one out.
        autocast: The type that the recognizer computes in, unless ``AmpOptimWrapper`` sets it.
            Objectives always use float32.
    """

    def __init__(
        self,
        recognizer: dict | nn.Module,
        objectives: Mapping[str, dict | None],
        autocast: torch.dtype | None = None,
    ) -> None:
        super().__init__(data_preprocessor=_BranchPreprocessor())
        built = (
            build_uninitialised(recognizer) if isinstance(recognizer, dict) else (recognizer, None)
        )
        self.recognizer: BaseRecognizer = built[0]
        self._unread_weights = built[1]
        self.autocast = autocast
        repair_convolutions(self.recognizer)

        self.objectives = nn.ModuleDict()
        self.stream_of: dict[str, str] = {}
        for stream in streams_of(self.recognizer):
            for name, config in objectives.items():
                if config is not None:
                    self._add_objective(name, MODELS.build(config), stream)
        everything = self.active_objectives().values()
        if not any(objective.reads for objective in everything):
            raise InputError('No objective has a loss, so there is nothing to train.')
        momenta = {each.teacher_momentum for each in everything if each.teacher_observes}
        if len(momenta) > 1:
            raise InputError('The objectives share one teacher, so they need one teacher_momentum.')
        self.teacher = Teacher(self.recognizer, momenta.pop()) if momenta else None

        self.branch_sets: dict[str, SetInfo] = {}
        self.memory = Memory()
        self.last_iteration: Iteration | None = None
        self._register_state_dict_hook(_drop_recognizer_prefix)

    @property
    def head(self) -> BaseHead:
        return streams_of(self.recognizer)['rgb'].cls_head

    def init_weights(self) -> None:
        initialise(self.recognizer, self._unread_weights)

    def bind(self, branch_sets: Mapping[str, SetInfo]) -> None:
        """Check the objectives against the branches that batches will have, and make the banks."""
        self.branch_sets = dict(branch_sets)
        banks = {stream: nn.ModuleDict() for stream in streams_of(self.recognizer)}
        for name, objective in self.active_objectives().items():
            self._check_branches(name, objective)
            stream = self.stream_of[name]
            width = streams_of(self.recognizer)[stream].cls_head.in_channels
            for branch in objective.banks:
                banks[stream][branch] = MemoryBank(branch_sets[branch].size, width)
        self.memory = Memory(nn.ModuleDict(banks).to(next(self.parameters()).device))

    def active_objectives(self, warming_up: bool = False) -> dict[str, Objective]:
        """During a warm start, only those that keep to the source."""
        return {
            name: objective
            for name, objective in self.objectives.items()
            if isinstance(objective, Objective)
            and (not warming_up or all(self.branch_sets[b].in_source for b in objective.branches))
        }

    def needed_branches(self, warming_up: bool = False) -> list[str]:
        """The others are never decoded."""
        active = self.active_objectives(warming_up).values()
        needed = {branch for objective in active for branch in objective.branches}
        return [name for name in self.branch_sets if name in needed]

    def forward(
        self, inputs: Batch | Tensor, data_samples: SampleList | None = None, mode: str = 'tensor'
    ) -> dict[str, Tensor]:
        """For ``mode='loss'``: the total ``loss``, and each objective's share and its extras."""
        if mode != 'loss':
            return self.recognizer(inputs, data_samples, mode=mode)
        assert isinstance(inputs, Batch)
        if not self.branch_sets:  # a stock loop, which binds nothing
            self.bind({name: views.set_info for name, views in inputs.branches.items()})
        moment = inputs.moment or _moment_of_stock_loop()
        active = self.active_objectives(moment.warming_up)
        if self.teacher:
            self.teacher.follow(self.recognizer)
        iterations = {
            stream: self._run_stream(stream, inputs, moment, list(active.values()))
            for stream in streams_of(self.recognizer)
        }
        iterations['rgb'] = replace(iterations['rgb'], flow=iterations.get('flow'))
        self.last_iteration = iterations['rgb']

        seed_torch(moment.seed)  # the same on all ranks, which must compute the same loss
        losses = []
        logged = {}
        with torch.autocast(next(self.parameters()).device.type, enabled=False):
            for name, objective in active.items():
                values = objective(iterations[self.stream_of[name]])
                if 'loss' in values:
                    losses.append(objective.loss_weight * values.pop('loss'))
                    logged[name] = losses[-1].detach()
                logged |= {f'{name}.{key}': value.detach() for key, value in values.items()}
        seed_torch(derive_seed(moment.seed, 'next', rank_and_world()[0]))  # or dropout would agree
        return {'loss': torch.stack(losses).sum(), **logged}

    def parse_losses(self, losses: dict[str, Tensor]) -> tuple[Tensor, dict[str, Tensor]]:
        """mmengine would also optimise every logged value with ``loss`` in its name."""
        return losses['loss'], {name: value.detach() for name, value in losses.items()}

    def val_step(self, data: dict) -> SampleList:
        return self.recognizer.val_step(data)

    def test_step(self, data: dict) -> SampleList:
        return self.recognizer.test_step(data)

    def _add_objective(self, name: str, objective: Objective, stream: str) -> None:
        streams = streams_of(self.recognizer)
        if objective.across_streams and len(streams) == 1:
            raise InputError(f'The objective {name!r} needs two streams. Set flow_model.')
        if objective.across_streams and stream != 'rgb':
            return
        head = streams[stream].cls_head
        outputs = head.num_outputs if isinstance(head, ScoringHead) else head.num_classes
        objective.build(Sizes(head.in_channels, head.num_classes, outputs))
        name = name if stream == 'rgb' else f'{stream}_{name}'
        self.objectives[name] = objective
        self.stream_of[name] = stream

    def _check_branches(self, name: str, objective: Objective) -> None:
        sets = self.branch_sets
        for branch in objective.branches:
            if branch not in sets:
                raise InputError(
                    f'The objective {name!r} reads the branch {branch!r}, which the config lacks. '
                    f"{suggest(branch, sets)} (With mmengine's Runner, branches come from a "
                    'CrossDomainDataset and a CrossDomainSampler.)'
                )
        relabelling = self.active_objectives().values()
        relabelled = {sets.get(branch) for each in relabelling for branch in each.relabels}
        for branch in objective.labelled:
            info = sets[objective.mixes[branch].first if branch in objective.mixes else branch]
            if not info.labelled and info not in relabelled:
                raise InputError(f'The objective {name!r} needs labels, but {branch!r} has none.')
        if not all(sets[branch].size for branch in objective.banks):
            raise InputError(f'The objective {name!r} has a bank, which needs CrossDomainDataset.')

    def _run_stream(
        self, stream: str, batch: Batch, moment: Moment, active: list[Objective]
    ) -> Iteration:
        model = streams_of(self.recognizer)[stream]
        banks = self.memory.banks_of(stream)
        views, draws = self._with_mixes(batch, moment, active)
        branches = {}
        for name in views:
            if any(name in objective.passes for objective in active):
                wishes = _wishes(name, active)
                branch, guesses = run_branch(model, views[name], stream, wishes, self.autocast)
                branches[name] = self._completed(branch, views[name].set_info, draws.get(name))
                if name in banks:
                    banks[name].write(branch.indices, branch.features, guesses)
        taught = {}
        for name in dict.fromkeys(name for each in active for name in each.teacher_observes):
            assert self.teacher
            teacher = streams_of(self.teacher.model)[stream]
            wishes = Wishes(over_time=_wishes(name, active).over_time)
            taught[name] = run_branch(teacher, views[name], stream, wishes, self.autocast)[0]
        classify = partial(_classification_loss, model.cls_head)
        return Iteration(
            branches, banks, moment.progress, classify, teacher=taught, head=model.cls_head
        )

    def _with_mixes(
        self, batch: Batch, moment: Moment, active: list[Objective]
    ) -> tuple[dict, dict[str, Tensor]]:
        """All views in the config's order, which BatchNorm's statistics depend on."""
        needed = self.needed_branches(moment.warming_up)
        if lacking := [name for name in needed if name not in batch.branches]:
            raise InputError(
                f'A batch lacks the branch {lacking[0]!r}. Draw it with CrossDomainSampler, and '
                "make batch_size the sum of the sampler's batch sizes."
            )
        views = {name: batch.branches[name] for name in needed}
        draws = {}
        device = next(self.parameters()).device
        for objective in active:
            if any(self.branch_sets[b].name not in self.memory.labels for b in objective.relabels):
                raise InputError('An objective that relabels needs SemiSupervisedTrainLoop.')
            for name, mix in objective.mixes.items():
                seed = derive_seed(moment.seed, name)
                views[name], draws[name] = mix_views(name, mix, views, seed, device)
        return views, draws

    def _completed(self, branch: Branch, info: SetInfo, draws: Tensor | None) -> Branch:
        if info.name in self.memory.labels:
            branch = replace(branch, labels=self.memory.labels[info.name][branch.indices])
        return replace(branch, draws=draws)

    def _load_from_state_dict(self, state_dict: dict, prefix: str, *arguments: object) -> None:
        """Put the recognizer's weights back under its name, before its own turn comes."""
        own = tuple(f'{prefix}{name}.' for name in (*self._modules, 'teacher'))
        for name in [name for name in state_dict if name.startswith(prefix)]:
            if not name.startswith(own):
                state_dict[prefix + _RECOGNIZER + name.removeprefix(prefix)] = state_dict.pop(name)
        super()._load_from_state_dict(state_dict, prefix, *arguments)


def _drop_recognizer_prefix(_: nn.Module, state_dict: dict, prefix: str, metadata: dict) -> None:
    for name in [name for name in state_dict if name.startswith(prefix + _RECOGNIZER)]:
        state_dict[prefix + name.removeprefix(prefix + _RECOGNIZER)] = state_dict.pop(name)


def _wishes(branch: str, active: list[Objective]) -> Wishes:
    owners = {objective.owns_statistics for objective in active} - {None}
    return Wishes(
        gradient=any(branch in objective.reads for objective in active),
        over_time=any(branch in objective.over_time for objective in active),
        guesses=any(branch in objective.banks for objective in active),
        moves_statistics=not owners or branch in owners,
    )


def _moment_of_stock_loop() -> Moment:
    """From what mmengine's ``RuntimeInfoHook`` publishes."""
    hub = MessageHub.get_current_instance()
    step = hub.get_info('iter', 0)
    seed = derive_seed(hub.get_info('seed', 0), step)
    return Moment(seed, progress=step / hub.get_info('max_iters', 1))


def _classification_loss(head: BaseHead, logits: Tensor, labels: Tensor) -> Tensor:
    """The head's ``loss_cls`` and smoothing, without the accuracy that it computes on the CPU."""
    if smoothing := head.label_smooth_eps:
        outputs = logits.shape[1]
        labels = F.one_hot(labels, outputs) * (1 - smoothing) + smoothing / outputs
    return head.loss_cls(logits, labels)
