"""Gathers what the report shows from a finished run."""

from collections.abc import Sequence
from typing import TypeVar

import numpy as np
import torch

from ..datasets.cross_domain_dataset import SingleView
from ..datasets.pipeline import Pipeline, clips_of
from ..datasets.reading import ClipReader
from ..datasets.transforms import RenderClip
from ..engine.processes import on_main
from ..fileio.keeping import write_keeping
from ..models.heads.kinds import FramewiseHead
from ..models.recognizers.two_stream import streams_of
from ..predictions import Prediction
from ..stages import Stage
from ..structures.segment import Segment
from ..visualization.report import render_report
from ..visualization.report_data import Embedding, ReportData, Selection, StageSummary, Strip, Video
from .scoring import Scorer
from .work_folder import WorkFolder

T = TypeVar('T')

_EMBEDDED = 300
_STRIPS = 6
_STRIP_FRAMES = 8
_FROM_OUTLIER_HEAD = 'The score is the probability that the frame model gives its outlier classes.'
_FROM_DISAGREEMENT = (
    "The score is one minus the probability of the video's label, from that frame alone."
)


def write_report(
    work: WorkFolder,
    stages: list[Stage],
    scorer: Scorer,
    figures: dict,
    predictions: list[Prediction],
) -> None:
    """Every rank must call this, since they share out the model's passes."""
    last, everything = stages[-1], scorer.test.everything
    numbers: dict = {name: number for number, name in enumerate(last.classes)}
    videos = [
        Video(row.path, numbers.get(row.label), row.confidence or 0.0, row.note, _known(answer))
        for row, answer in zip(predictions, scorer.answers, strict=True)
    ]
    readable = [
        (_middle(scorer.test.parts_of(segment)), video)
        for segment, video in zip(everything, videos, strict=True)
        if segment.is_readable and video.label is not None
    ]
    if not readable:
        return
    before, after = _embeddings(last, _spread(readable, _EMBEDDED))

    judge = next((stage for stage in stages if _has_outliers(stage)), last)
    shown = _spread(sorted(readable, key=lambda pair: pair[1].confidence), _STRIPS)
    clips = judge.model.test_videos(
        judge.finished_recognizer, [segment for segment, _ in shown], 'the report'
    )

    def thumbnail(position: int) -> np.ndarray:
        return last.model.store.read_original(
            everything[position], [_early_middle(everything[position])]
        )[0]

    def write() -> None:
        data = ReportData(
            title=work.path.name,
            classes=last.classes,
            source_counts=np.bincount(
                last.domains.source.labels or [], minlength=len(last.classes)
            ).tolist(),
            stages=[_summary(stage, figures[stage.name]) for stage in stages],
            videos=videos,
            before=before,
            after=after,
            strips=[_strip(judge, clips, at, *pair) for at, pair in enumerate(shown)],
            outlier_meaning=_FROM_OUTLIER_HEAD if _has_outliers(judge) else _FROM_DISAGREEMENT,
            thumbnail=thumbnail,
        )
        write_keeping(work / 'report.html', render_report(data))

    on_main(write)


def _middle(parts: list[Segment]) -> Segment:
    return parts[len(parts) // 2]


def _early_middle(segment: Segment) -> int:
    """The middle frame, unless reaching it would take long."""
    return min(segment.length // 2, 150)


def _spread(items: Sequence[T], count: int) -> list[T]:
    places = np.unique(np.linspace(0, len(items) - 1, min(count, len(items))).round().astype(int))
    return [items[place] for place in places]


def _has_outliers(stage: Stage) -> bool:
    head = streams_of(stage.finished_recognizer)['rgb'].cls_head
    return isinstance(head, FramewiseHead) and head.num_outputs > head.num_classes


def _known(answer: int | None) -> int | None:
    return answer if answer is not None and answer >= 0 else None


def _summary(stage: Stage, figures: dict) -> StageSummary:
    selection = Selection(**figures['selection']) if 'selection' in figures else None
    history, counts = stage.record['history'], figures['class_counts']
    return StageSummary(
        stage.name, figures['seconds'], history, counts, figures.get('top1'), selection
    )


def _embeddings(stage: Stage, target: list[tuple[Segment, Video]]) -> list[Embedding]:
    """The last stage's features, as it started and as it ended."""
    domain = stage.domains.source
    source = _spread(list(zip(domain.segments, domain.labels or (), strict=True)), _EMBEDDED)
    pipeline = stage.model.test_pipeline
    renders = any(isinstance(step, RenderClip) for step in pipeline.all_transforms())
    if not renders and not pipeline.cached_views:  # stock video decoders can't open photos
        source = [
            (segment, label) for segment, label in source if segment.kind == target[0][0].kind
        ]
    segments = [segment for segment, _ in source + target]
    source_labels = np.array([label for _, label in source], int)
    target_labels = np.array([video.label for _, video in target])
    before, after = (stage.outputs(segments, "the report's samples", at) for at in (False, True))
    learnt = after.features['rgb']
    if not _trains_features(stage):  # then all that was learnt shows in the class scores
        learnt = np.log(after.scores.clip(1e-12))
        learnt -= learnt.mean(1, keepdims=True)
    embeddings = []
    for features in (before.features['rgb'], learnt):
        ours, theirs = np.split(features, [len(source)])
        embeddings.append(Embedding(ours, source_labels, theirs, target_labels))
    return embeddings


def _trains_features(stage: Stage) -> bool:
    parameters = stage.finished_recognizer.named_parameters()
    return any(value.requires_grad and 'cls_head.' not in name for name, value in parameters)


def _strip(
    stage: Stage, videos: SingleView, position: int, segment: Segment, video: Video
) -> Strip:
    """Each shown frame is scored alone, as a clip that stands still on it."""
    results = videos.results(position)
    clips, indices = clips_of(results), _frame_indices(stage, segment, results)
    is_framewise = isinstance(streams_of(stage.finished_recognizer)['rgb'].cls_head, FramewiseHead)
    scores, predictor = {}, stage.model.predictor(stage.finished_recognizer)
    for step in _spread(range(len(indices)), _STRIP_FRAMES):
        steps = torch.full((1 if is_framewise else clips['rgb'].shape[1],), step)
        still = {stream: clip[:1, steps] for stream, clip in clips.items()}
        in_class = predictor.single(still)[0]
        kept = in_class.sum() if _has_outliers(stage) else in_class[video.label]
        scores[int(indices[step])] = min(max(1 - float(kept), 0.0), 1.0)
    shown = sorted(scores)
    return Strip(
        video, shown, stage.model.store.read_original(segment, shown), [scores[k] for k in shown]
    )


def _frame_indices(stage: Stage, segment: Segment, results: dict) -> np.ndarray:
    """The frame behind each step of a test clip."""
    if 'inputs' in results:  # a stock pipeline drops its indices, so take its steps as even
        steps = clips_of(results)['rgb'].shape[1]
        return np.linspace(0, segment.length - 1, steps).round().astype(int)
    if 'features' not in results:
        return results['read_inds']
    sample = Pipeline([dict(type='SampleClip', mode='uniform', frames=results['total_frames'])])
    return sample(ClipReader(segment, stage.model.store), stage.model.clip)['frame_inds'][
        results['frame_inds']
    ]
