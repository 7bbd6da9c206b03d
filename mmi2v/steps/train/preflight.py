"""Builds every part of a training before any stage starts, so that no mistake waits for days."""

from dataclasses import replace
from pathlib import Path

from mmaction.registry import HOOKS
from torch import nn

from ...datasets.pipeline import Pipeline
from ...datasets.sampler import require_quota
from ...distributed import rank_and_world
from ...engine import LabellingHook
from ...engine.optimizers.building import build_optimizer, build_schedulers
from ...engine.schedule import Schedule
from ...errors import InputError, explained, require_choice
from ...fileio.domains import require_examples
from ...stages import Stage
from ...stages.checks import check_cached_views, try_pipeline
from .memory import MemoryPlan, plan_memory
from .runner import build_adaptor
from .sets import label_sources

_LENGTHS = ('max_epochs', 'max_iters', 'warm_start_epochs')


def check_training(stage: Stage) -> MemoryPlan:
    settings = stage.settings
    where = f'In the stage {stage.name!r}'
    if settings.train_cfg.keys() & {'val_begin', 'val_interval'}:
        raise InputError(f"{where}, train_cfg's val_* keys are read by nothing. Use val_cfg.times.")
    for name, samples in settings.samples.items():
        require_quota(name, samples.global_batch_size, rank_and_world()[1])
    for name in set(label_sources(stage)) - stage.earlier.keys():
        if not Path(name).is_file():
            raise InputError(f'labels_from is {Path(name).absolute()}, which is missing.')
    with explained(f"{where}, the objectives can't be built"):
        adaptor = build_adaptor(stage, stage.model.starting_recognizer())
    with explained(f"{where}, the optimiser or its schedule can't be built"):
        lengths = {key: value for key, value in settings.train_cfg.items() if key in _LENGTHS}
        schedule = Schedule.plan(100, **lengths)
        optimizer = build_optimizer(adaptor, settings.optim_wrapper)
        build_schedulers(settings.param_scheduler, optimizer, schedule)
    if schedule.warm_start and not adaptor.needed_branches(warming_up=True):
        raise InputError(f'{where}, the warm start has no objective on the source.')
    _check_custom_keys(adaptor, settings.optim_wrapper)
    with explained(f"{where}, a hook can't be built"):
        for config in (*settings.training_hooks.values(), *(settings.custom_hooks or ())):
            hook = HOOKS.build({key: value for key, value in config.items() if key != 'priority'})
            if isinstance(hook, LabellingHook):
                hook.check(adaptor.branch_sets)
    with explained(f"{where}, a pipeline can't be built"):
        pipelines = [Pipeline(branch.pipeline) for branch in settings.branches.values()]
    check_cached_views(stage, pipelines)
    return plan_memory(stage, adaptor)


def check_pipelines(stage: Stage) -> None:
    settings = stage.settings
    if any(samples.domain == 'source' for samples in settings.samples.values()):
        source = stage.domains.source
        given = stage.given.labels[stage.given.labels >= 0].tolist()  # for an added class
        labelled = replace(source, labels=[*source.labels, *given] if source.labels else [])
        require_examples(replace(stage.domains, source=labelled))
    for name, branch in settings.branches.items():
        is_source = settings.samples[branch.samples].domain == 'source'
        domain = stage.domains.source if is_source else stage.domains.target
        try_pipeline(stage, f'the branch {name!r}', Pipeline(branch.pipeline), domain.segments)


def _check_custom_keys(adaptor: nn.Module, optim_wrapper: dict) -> None:
    names = [name for name, _ in adaptor.named_parameters()]
    for key in (optim_wrapper.get('paramwise_cfg') or {}).get('custom_keys') or ():
        if not any(key in name for name in names):
            parts = {part for name in names for part in name.split('.')}
            require_choice("A name in paramwise_cfg's custom_keys", key, parts)
