"""Builds every part of a stage before any stage starts, so that no mistake waits for days."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import torch
from mmaction.registry import HOOKS

from ..datasets.feature_cache import FeatureSettings
from ..datasets.pipeline import ClipReader, Pipeline, clips_of
from ..datasets.sampler import require_quota
from ..datasets.transforms import SampleClip
from ..distributed import rank_and_world
from ..errors import InputError, require_choice
from ..models.recognizers.two_stream import streams_of
from ..models.weights import load_exactly
from .hooks import LabellingHook, LabelRefiner
from .optimizers.building import build_optimizer, build_schedulers
from .runner.loop import plan_schedule
from .stage import Stage


@contextmanager
def explained(what: str) -> Iterator[None]:
    """Name the part of the config whose values a constructor refused."""
    try:
        yield
    except InputError:
        raise
    except (TypeError, ValueError, KeyError, AssertionError, RuntimeError, ImportError) as error:
        raise InputError(f'{what}: {str(error) or type(error).__name__}') from error


def check_stage(stage: Stage) -> None:
    settings, where = stage.settings, f'In the stage {stage.name!r}'
    for name, one in settings.samples.items():
        require_quota(name, one.global_batch_size, rank_and_world()[1])
    for name in stage.label_sources - stage.run.stages.keys():
        if not Path(name).is_file():
            raise InputError(f'labels_from is {Path(name).absolute()}, which is missing.')
    with explained(f"{where}, the model can't be built"):
        recognizer = stage.starting_recognizer()
    with explained(f"{where}, the objectives can't be built"):
        adaptor = stage.build_adaptor(recognizer, dict.fromkeys(settings.samples, 1))
    with explained(f"{where}, the optimiser or its schedule can't be built"):
        lengths = ('max_epochs', 'max_iters', 'warm_start_epochs')
        schedule = plan_schedule(
            100, **{k: v for k, v in settings.train_cfg.items() if k in lengths}
        )
        optimizer = build_optimizer(adaptor, settings.optim_wrapper)
        build_schedulers(settings.param_scheduler, optimizer, schedule)
    if schedule.warm_start and not adaptor.needed_branches(warming_up=True):
        raise InputError(f'{where}, the warm start has no objective on the source.')
    _check_custom_keys(adaptor, settings.optim_wrapper)
    with explained(f"{where}, a hook can't be built"):
        hooks = [
            HOOKS.build({key: value for key, value in hook.items() if key != 'priority'})
            for hook in (*settings.training_hooks.values(), *(settings.custom_hooks or ()))
        ]
        for hook in hooks:
            if isinstance(hook, LabellingHook):
                hook.check(stage)
    if settings.name_model and not any(isinstance(hook, LabelRefiner) for hook in hooks):
        raise InputError(f'{where}, name_model is read by nothing. It needs a LabelRefiner hook.')
    pipelines = [stage.test_pipeline, *(plan.pipeline for plan in stage.branches.values())]
    with explained(f'{where}, feature_cache is incomplete'):
        _check_cached_views(settings.feature_cache, pipelines)
    if settings.feature_cache and 'frames' in settings.clip:
        _check_frames_are_read(pipelines)
    if not settings.feature_cache and not any(pipeline.has_foreign for pipeline in pipelines):
        _check_input_shape(stage, recognizer)


def check_start(stage: Stage, stages: list[Stage]) -> None:
    for earlier in stages:
        if earlier.name == stage.settings.start_from:
            weights = earlier.starting_recognizer().state_dict()
            load_exactly(stage.starting_recognizer(), weights, f'start_from={earlier.name!r}')


def check_pipelines(stage: Stage) -> None:
    """Run each on the shortest item of its domain."""
    settings = stage.settings
    pipelines = {'test_pipeline': ('target', stage.test_pipeline)} | {
        f'the branch {name!r}': (settings.samples[plan.samples].domain, plan.pipeline)
        for name, plan in stage.branches.items()
    }
    for name, (domain, pipeline) in pipelines.items():
        media = min(getattr(stage.domains, domain).media, key=lambda one: one.frames)
        steps = np.zeros(((settings.feature_cache or {}).get('steps', 1), 1))
        reader = ClipReader(
            media, stage.store, features=dict.fromkeys(pipeline.cached_views, steps)
        )
        with explained(f'In the stage {stage.name!r}, {name} fails on {media.item.name}'):
            clips_of(pipeline(reader, stage.clip))


def _check_custom_keys(adaptor: torch.nn.Module, optim_wrapper: dict) -> None:
    names = [name for name, _ in adaptor.named_parameters()]
    for key in (optim_wrapper.get('paramwise_cfg') or {}).get('custom_keys') or ():
        if not any(key in name for name in names):
            parts = {part for name in names for part in name.split('.')}
            require_choice("A name in paramwise_cfg's custom_keys", key, parts)


def _check_cached_views(feature_cache: dict | None, pipelines: list[Pipeline]) -> None:
    for view in set().union(*(pipeline.cached_views for pipeline in pipelines)):
        if feature_cache is None:
            raise InputError('ReadFeatures needs a feature_cache.')
        Pipeline(FeatureSettings(**feature_cache).pixel_pipeline(view))


def _check_frames_are_read(pipelines: list[Pipeline]) -> None:
    steps = (step for pipeline in pipelines for step in pipeline.transforms)
    if all(step.mode == 'all' for step in steps if isinstance(step, SampleClip)):
        raise InputError('clip.frames is read by nothing here. Did you mean feature_cache.steps?')


def _check_input_shape(stage: Stage, recognizer: Any) -> None:
    frames, size, clips = stage.clip.frames, stage.clip.height_width, {}
    for name, stream in streams_of(recognizer).items():
        # TSM would reshape the batch to its own length, and mix frames of different clips.
        if (segments := getattr(stream.backbone, 'num_segments', frames)) != frames:
            raise InputError(f'The model has num_segments={segments}, but clip.frames is {frames}.')
        clips[name] = torch.zeros(1, frames, *size, 3 if name == 'rgb' else 2, dtype=torch.uint8)
    with explained(f"The model of the stage {stage.name!r} can't take {frames} frames of {size}"):
        stage.predictor(recognizer).one(clips)
