"""Tries a stage's model and pipelines before any stage starts."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import nn

from ..clips import RenderClip, SampleClip
from ..clips.reading import ClipReader
from ..datasets.pipeline import Pipeline, clips_of
from ..errors import InputError, explained
from ..labelling.features import FeatureSettings
from ..models.recognizers.two_stream import streams_of
from ..models.weights import load_exactly
from ..structures.segment import Segment
from .stage import Stage


def check_settings(stage: Stage) -> None:
    settings = stage.settings
    with explained(f"In the stage {stage.name!r}, the model can't be built"):
        recognizer = stage.model.starting_recognizer()
    if settings.start_from:
        weights = stage.earlier[settings.start_from].model.starting_recognizer().state_dict()
        load_exactly(recognizer, weights, f'start_from={settings.start_from!r}')
    if any(isinstance(step, RenderClip) for step in stage.model.test_pipeline.transforms):
        _check_input_shape(stage, recognizer)
    written = {
        name for each in stage.earlier.values() for step in each.steps for name in step.writes
    }
    for step in stage.steps:
        if lacking := set(step.reads) - written:
            raise InputError(
                f'In the stage {stage.name!r}, the step {step.name!r} reads the table '
                f'{min(lacking)!r}, which no step before it writes.'
            )
        written.update(step.writes)
        step.check(stage)
    check_cached_views(stage, [stage.model.test_pipeline])
    if settings.feature_cache and 'frames' in settings.clip:
        _check_frames_are_read(stage)


def check_data(stage: Stage) -> None:
    try_pipeline(stage, 'test_pipeline', stage.model.test_pipeline, stage.domains.target.segments)
    for step in stage.steps:
        step.check_data(stage)


def check_cached_views(stage: Stage, pipelines: Sequence[Pipeline]) -> None:
    for view in {view for pipeline in pipelines for view in pipeline.cached_views}:
        if stage.settings.feature_cache is None:
            raise InputError('ReadFeatures needs a feature_cache.')
        with explained(f'In the stage {stage.name!r}, feature_cache is incomplete'):
            Pipeline(FeatureSettings(**stage.settings.feature_cache).pixel_pipeline(view))


def try_pipeline(stage: Stage, what: str, pipeline: Pipeline, segments: Sequence[Segment]) -> None:
    """Run it on the shortest of the segments."""
    shortest = min(segments, key=lambda segment: segment.length)
    steps = np.zeros(((stage.settings.feature_cache or {}).get('steps', 1), 1))
    features = dict.fromkeys(pipeline.cached_views, steps)
    reader = ClipReader(shortest, stage.model.store, features=features)
    with explained(f'In the stage {stage.name!r}, {what} fails on {shortest.name}'):
        clips_of(pipeline(reader, stage.model.clip))


def _check_frames_are_read(stage: Stage) -> None:
    branches = (Pipeline(branch.pipeline) for branch in stage.settings.branches.values())
    pipelines = (stage.model.test_pipeline, *branches)
    transforms = (step for pipeline in pipelines for step in pipeline.all_transforms())
    if all(step.mode == 'all' for step in transforms if isinstance(step, SampleClip)):
        raise InputError('clip.frames is read by nothing here. Did you mean feature_cache.steps?')


def _check_input_shape(stage: Stage, recognizer: nn.Module) -> None:
    frames = stage.model.clip.frames
    size = stage.model.clip.height_width
    clips = {}
    for name, stream in streams_of(recognizer).items():
        # TSM would reshape the batch to its own length, and mix frames of different clips.
        for part in (stream.backbone, stream.cls_head):
            if (segments := getattr(part, 'num_segments', frames)) != frames:
                raise InputError(
                    f'The model has num_segments={segments}, but clip.frames is {frames}.'
                )
        clips[name] = torch.zeros(1, frames, *size, 3 if name == 'rgb' else 2, dtype=torch.uint8)
    with explained(f"The model of the stage {stage.name!r} can't take {frames} frames of {size}"):
        try:
            stage.model.predictor(recognizer).single(clips)
        except ImportError as error:
            raise InputError(f"The model needs a part that isn't installed: {error}") from error
