"""Gathers what the report shows from a finished run."""

from collections.abc import Sequence

import numpy as np
import torch

from ..datasets.cross_domain_dataset import SingleView
from ..datasets.pipeline import clips_of
from ..engine.processes import on_main
from ..errors import InputError
from ..fileio.keeping import write_keeping
from ..fileio.label_file import LabelFile, label_text
from ..models.heads.kinds import FramewiseHead
from ..models.recognizers.two_stream import streams_of
from ..predictions import Prediction
from ..stages import Stage
from ..structures.segment import Segment
from ..structures.tables import NO_LABEL
from ..visualization.catalogue import Catalogue
from ..visualization.gallery import spread
from ..visualization.pictures import cover_frame
from ..visualization.report import render_report
from ..visualization.report_data import Embedding, ReportData, Selection, StageSummary, Strip, Video
from .cataloguing import source_sample
from .scoring import Scorer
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
    figures: dict,
    predictions: list[Prediction],
    catalogue: Catalogue,
) -> None:
    """Every rank must call this, since they share out the model's passes."""
    last = stages[-1]
    test = scorer.test
    given_rows = on_main(LabelFile(work.path).read)
    answers = [None if at is None else label_text(at, last.classes) for at in scorer.answers]
    videos = [
        Video(row, answer or None, entry.track and entry.corrected_track(given_rows, last.classes))
        for row, answer, entry in zip(predictions, answers, catalogue.videos, strict=True)
    ]
    before, after = _embeddings(last)
    judge = next((stage for stage in stages if _has_outliers(stage)), last)
    clips = [
        (segment, video)
        for segment, video in zip(test.everything, videos, strict=True)
        if video.row.status == 'labelled' and not video.track
    ]

    def thumbnail(position: int) -> np.ndarray:
        part = _telling_part(test.parts_of(test.everything[position]), videos[position])
        return last.model.store.read_original(part, [cover_frame(part)])[0]

    def write() -> None:
        source_counts = np.bincount(last.domains.source.labels or [], minlength=len(last.classes))
        data = ReportData(
            title=work.path.name,
            classes=last.classes,
            source_counts=source_counts.tolist(),
            stages=[_summary(stage, figures[stage.name]) for stage in stages],
            videos=videos,
            is_calibrated=catalogue.is_calibrated,
            before=before,
            after=after,
            strips=_strips(judge, clips),
            outlier_meaning=_FROM_OUTLIER_HEAD if _has_outliers(judge) else _FROM_DISAGREEMENT,
            thumbnail=thumbnail,
        )
        write_keeping(work / 'report.html', render_report(data))

    on_main(write)


def _telling_part(parts: list[Segment], video: Video) -> Segment:
    """The clip itself, or a recording's window from the longest stretch that has its label."""
    if not parts:
        raise InputError('It has nothing to see.')
    if not video.track:
        return parts[0]
    band = max(video.track.bands, key=lambda it: (it.label == video.outcome, it.end - it.start))
    start = (band.start + band.end - parts[0].seconds) / 2
    return min(parts, key=lambda part: abs(part.first_second - start))


def _summary(stage: Stage, figures: dict) -> StageSummary:
    selection = Selection(**figures['selection']) if 'selection' in figures else None
    return StageSummary(
        name=stage.name,
        seconds=figures['seconds'],
        history=stage.record['history'],
        class_counts=figures['class_counts'],
        top1=figures.get('top1'),
        selection=selection,
    )


def _embeddings(stage: Stage) -> tuple[Embedding, Embedding]:
    """The features before and after training or, if they are frozen, beside the scores."""
    source, source_labels = source_sample(stage)
    segments = stage.domains.test.segments
    chosen = spread(range(len(segments)), _EMBEDDED)
    target = stage.outputs(segments, 'the test videos')
    shows_class = target.none <= target.scores.max(1)
    target_labels = np.where(shows_class, target.scores.argmax(1), NO_LABEL)[chosen]
    features = target.features['rgb'][chosen]
    scores = target.scores[chosen]
    if source:
        outputs = stage.outputs(source, 'a sample of the source')
        features = np.concatenate([outputs.features['rgb'], features])
        scores = np.concatenate([outputs.scores, scores])

    def embedding(heading: str, rows: np.ndarray) -> Embedding:
        of_source, of_target = np.split(rows, [len(source)])
        return Embedding(heading, of_source, np.array(source_labels, int), of_target, target_labels)

    if _trains_features(stage):
        shown = source + [segments[at] for at in chosen]
        at_start = stage.outputs(shown, "the report's samples", trained=False).features['rgb']
        return embedding('Before training', at_start), embedding('After training', features)
    logs = np.log(scores.clip(1e-12))
    centred = logs - logs.mean(1, keepdims=True)
    return embedding('Frozen features', features), embedding('Class scores', centred)


def _trains_features(stage: Stage) -> bool:
    parameters = stage.finished_recognizer.named_parameters()
    return any(value.requires_grad and 'cls_head.' not in name for name, value in parameters)


def _head(stage: Stage) -> torch.nn.Module:
    return streams_of(stage.finished_recognizer)['rgb'].cls_head


def _has_outliers(stage: Stage) -> bool:
    head = _head(stage)
    return isinstance(head, FramewiseHead) and head.num_outputs > head.num_classes


def _strips(stage: Stage, clips: Sequence[tuple[Segment, Video]]) -> list[Strip]:
    if stage.model.test_pipeline.cached_views:  # cached features can't show a frame alone
        return []
    shown = spread(sorted(clips, key=lambda clip: clip[1].row.confidence or 0), _STRIPS)
    segments = [segment for segment, _ in shown]
    videos = stage.model.test_videos(stage.finished_recognizer, segments, 'the report')
    return [_strip(stage, videos, position, *clip) for position, clip in enumerate(shown)]


def _strip(
    stage: Stage, videos: SingleView, position: int, segment: Segment, video: Video
) -> Strip:
    """Each shown frame is scored alone, as a clip that stands still on it."""
    results = videos.results(position)
    clips = clips_of(results)
    length = clips['rgb'].shape[1]
    if 'inputs' in results:  # a stock pipeline drops its indices, so take its steps as even
        indices = np.linspace(0, segment.length - 1, length).round().astype(int)
    else:
        indices = results['read_inds']
    repeats = 1 if isinstance(_head(stage), FramewiseHead) else length
    label = stage.classes.index(str(video.row.label))
    predictor = stage.model.predictor(stage.finished_recognizer)
    scores = {}
    for step in spread(range(len(indices)), _STRIP_FRAMES):
        still = {stream: clip[:1, torch.full((repeats,), step)] for stream, clip in clips.items()}
        in_class = predictor.single(still)[0]
        kept = in_class.sum() if _has_outliers(stage) else in_class[label]
        scores[int(indices[step])] = float((1 - kept).clamp(0, 1))
    shown = sorted(scores)
    frames = stage.model.store.read_original(segment, shown)
    return Strip(video, shown, frames, [scores[index] for index in shown])
