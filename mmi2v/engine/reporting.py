"""Gathers what the report shows from a finished run."""

from typing import Any

import numpy as np
import torch

from ..datasets.pipeline import ClipReader, Pipeline, clips_of
from ..fileio.atomic import write_text
from ..fileio.store import Media
from ..predictions import Prediction
from ..visualization.report import render_report
from ..visualization.report_data import Embedding, ReportData, Selection, StageSummary, Strip, Video
from .inference import VideoDataset
from .processes import on_main
from .scoring import Scorer
from .stage import Stage
from .work_folder import WorkFolder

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
    figures: dict[str, Any],
    predictions: list[Prediction],
) -> None:
    """Every rank must call this, since they share out the model's passes."""
    last, everything = stages[-1], scorer.test.everything
    numbers: dict = {name: number for number, name in enumerate(last.classes)}
    videos = [
        Video(one.path, numbers.get(one.label), one.confidence or 0.0, one.note, answer)
        for one, answer in zip(predictions, scorer.answers, strict=True)
    ]
    readable = [
        (media, video) for media, video in zip(everything, videos, strict=True) if media.frames
    ]
    before, after = _embeddings(last, _spread(readable, _EMBEDDED))

    judge = next((stage for stage in stages if _has_outliers(stage)), last)
    shown = _spread(sorted(readable, key=lambda pair: pair[1].confidence), _STRIPS)
    clips = judge.test_videos([media for media, _ in shown], 'the report')

    def thumbnail(position: int) -> np.ndarray:
        return last.store.read_original(
            everything[position], [_early_middle(everything[position])]
        )[0]

    def write() -> None:
        data = ReportData(
            title=work.path.name,
            classes=last.classes,
            source_counts=np.bincount(last.domains.source.labels or []).tolist(),
            stages=[_summary(stage, figures[stage.name]) for stage in stages],
            videos=videos,
            before=before,
            after=after,
            strips=[_strip(judge, clips, at, video) for at, (_, video) in enumerate(shown)],
            outlier_meaning=_FROM_OUTLIER_HEAD if _has_outliers(judge) else _FROM_DISAGREEMENT,
            thumbnail=thumbnail,
        )
        write_text(work / 'report.html', render_report(data))

    on_main(write)


def _early_middle(media: Media) -> int:
    """The middle frame, unless reaching it would take long."""
    return min(media.frames // 2, 150)


def _spread(items: Any, count: int) -> list:
    places = np.unique(np.linspace(0, len(items) - 1, count).round().astype(int))
    return [items[place] for place in places]


def _has_outliers(stage: Stage) -> bool:
    head = stage.settings.model['cls_head']
    return head['type'] == 'OutlierHead' and head.get('outliers', True)


def _summary(stage: Stage, figures: dict[str, Any]) -> StageSummary:
    selection = Selection(**figures['selection']) if 'selection' in figures else None
    history, counts = stage.folder.record()['history'], figures['class_counts']
    return StageSummary(
        stage.name, figures['seconds'], history, counts, figures.get('top1'), selection
    )


def _embeddings(stage: Stage, target: list[tuple[Media, Video]]) -> list[Embedding]:
    """The last stage's features, as it started and as it ended."""
    domain = stage.domains.source
    source = _spread(list(zip(domain.media, domain.labels or (), strict=True)), _EMBEDDED)
    if stage.test_pipeline.has_foreign:  # stock video decoders can't open photos
        source = [(media, label) for media, label in source if media.kind == target[0][0].kind]
    media = [one for one, _ in source + target]
    source_labels = np.array([label for _, label in source], int)
    target_labels = np.array([video.label for _, video in target])
    before, after = (stage.outputs(media, "the report's samples", at) for at in (False, True))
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
    return any(one.requires_grad and 'cls_head.' not in name for name, one in parameters)


def _strip(stage: Stage, videos: VideoDataset, position: int, video: Video) -> Strip:
    """Each shown frame is scored alone, as a clip that stands still on it."""
    media, results = videos.samples.media[position], videos.results(position)
    clips, indices = clips_of(results), _frame_indices(stage, media, results)
    is_framewise = stage.settings.model['cls_head']['type'] == 'OutlierHead'
    scores, predictor = {}, stage.predictor(stage.finished_recognizer)
    for step in _spread(range(len(indices)), _STRIP_FRAMES):
        steps = torch.full((1 if is_framewise else clips['rgb'].shape[1],), step)
        still = {stream: clip[:1, steps] for stream, clip in clips.items()}
        in_class = predictor.one(still)[0]
        kept = in_class.sum() if _has_outliers(stage) else in_class[video.label]
        scores[int(indices[step])] = min(max(1 - float(kept), 0.0), 1.0)
    shown = sorted(scores)
    return Strip(video, shown, stage.store.read_original(media, shown), [scores[k] for k in shown])


def _frame_indices(stage: Stage, media: Media, results: dict) -> np.ndarray:
    """The frame behind each step of a test clip."""
    if 'inputs' in results:  # a stock pipeline drops its indices, so take its steps as even
        steps = clips_of(results)['rgb'].shape[1]
        return np.linspace(0, media.frames - 1, steps).round().astype(int)
    if 'features' not in results:
        return results['frame_inds']
    sample = Pipeline([dict(type='SampleClip', mode='uniform', frames=results['total_frames'])])
    return sample(ClipReader(media, stage.store), stage.clip)['frame_inds'][results['frame_inds']]
