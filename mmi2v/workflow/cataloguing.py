"""Gathers what the review page shows from a finished run."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ..clips import RenderClip
from ..engine.inference import Outputs
from ..fileio.domains import Domain
from ..fileio.label_file import GivenLabel
from ..fileio.labels import NONE
from ..predictions import Prediction, to_predictions
from ..stages import Stage
from ..structures.segment import Segment
from ..structures.tables import NONE_LABEL, Scores, keys_of
from ..timelines.timeline import build_timelines
from ..visualization.catalogue import Catalogue, Doubt, Entry, file_of
from ..visualization.gallery import spread
from ..visualization.track import Band, Track
from .doubts import find_rivals

_EXAMPLES = 300


def build_catalogue(
    stage: Stage, given_rows: Sequence[GivenLabel], to_label: Sequence[Segment]
) -> Catalogue:
    """From the last stage. Every rank must call this, since they share out the model's passes."""
    test = stage.domains.test
    outputs = stage.outputs(test.segments, 'the test videos')
    timed_rows = [row for row in given_rows if row.is_timed]
    rows = to_predictions(test, outputs.scores, outputs.none, stage.classes, None, timed_rows)
    tracks = _tracks(test, outputs, stage.classes)
    videos = [
        Entry(video, row, tracks.get(video))
        for video, row in zip(test.everything, rows, strict=True)
    ]

    listed = set(test.everything)
    wanted = dict.fromkeys([*stage.domains.target.windows, *to_label])
    parts = [part for part in wanted if part not in listed]
    seen = list(test.segments)
    tested = set(seen)
    if unseen := [part for part in parts if part not in tested]:  # the test set is another
        seen += unseen
        outputs = Outputs.joined([outputs, stage.outputs(unseen, 'the target')])
    position_of = {segment: at for at, segment in enumerate(seen)}
    of_parts = [position_of[part] for part in parts]
    rows = to_predictions(
        Domain(parts), outputs.scores[of_parts], outputs.none[of_parts], stage.classes
    )
    entries = videos + [Entry(part, row) for part, row in zip(parts, rows, strict=True)]

    directions = _directions(outputs.features['rgb'])
    doubts = _doubts(stage, seen, outputs, directions)
    entries = [replace(entry, doubt=doubts.get(entry.segment)) for entry in entries]
    features = np.zeros((len(entries), directions.shape[1]), np.float32)
    for at, entry in enumerate(entries):
        for part in test.parts_of(entry.segment):
            features[at] += directions[position_of[part]]

    source, labels = source_sample(stage)
    examples = [
        Entry(item, Prediction(item.name, stage.classes[label], 1.0, status='given'))
        for item, label in zip(source, labels, strict=True)
    ]
    if source:
        of_source = stage.outputs(source, 'a sample of the source').features['rgb']
        features = np.concatenate([features, _directions(of_source)])
    entry_of = {entry.segment: at for at, entry in enumerate(entries)}
    return Catalogue(
        classes=stage.classes,
        videos=entries[: len(videos)],
        parts=entries[len(videos) :],
        examples=examples,
        features=_of_length_one(features),
        suggested=[entry_of[segment] for segment in to_label],
        is_calibrated=bool(stage.record['facts'].get('calibrated')),
        cache_dir=stage.run.cache_dir and str(stage.model.store.folder),
    )


def source_sample(stage: Stage) -> tuple[list[Segment], list[int]]:
    """Source items that the test pipeline can read, spread over the classes, and their labels."""
    domain = stage.domains.source
    labelled = list(zip(domain.segments, domain.labels or (), strict=True))
    pipeline = stage.model.test_pipeline
    renders = any(isinstance(step, RenderClip) for step in pipeline.all_transforms())
    if not renders and not pipeline.cached_views:  # stock video decoders can't open photos
        kind = stage.domains.test.segments[0].kind
        labelled = [(item, label) for item, label in labelled if item.kind == kind]
    sample = spread(sorted(labelled, key=lambda pair: pair[1]), _EXAMPLES)
    return [item for item, _ in sample], [label for _, label in sample]


def _tracks(test: Domain, outputs: Outputs, classes: Sequence[str]) -> dict[Segment, Track]:
    tracks = {}
    for timeline in build_timelines(test, outputs.scores, outputs.none):
        if timeline.video in test.recordings:
            start = round(timeline.stretches[0].start, 3)
            end = round(timeline.stretches[-1].end, 3)
            bands = [Band(*event[1:]) for event in timeline.events(classes)]
            tracks[timeline.video] = Track.of(start, end, bands)
    return tracks


def _doubts(
    stage: Stage, segments: list[Segment], outputs: Outputs, directions: np.ndarray
) -> dict[Segment, Doubt]:
    names = [*stage.classes, NONE]
    keys = keys_of(segments)
    given = stage.given.take(stage.given.is_given)
    columns = np.where(given.labels == NONE_LABEL, len(stage.classes), given.labels)
    rows = enumerate(given.positions(keys).tolist())
    labels = {at: int(columns[row]) for at, row in rows if row >= 0}
    chances = np.column_stack([outputs.scores, outputs.none])
    if held_out := stage.find('held_out', Scores):
        positions = held_out.positions(keys)
        values = held_out.values[positions[positions >= 0]]
        chances[positions >= 0] = np.column_stack([values, (1 - values.sum(1)).clip(0)])
    rivals = find_rivals(directions, chances, list(map(file_of, segments)), labels)
    return {
        segments[at]: Doubt(names[labels[at]], names[rival], odds)
        for at, (rival, odds) in rivals.items()
    }


def _directions(features: np.ndarray) -> np.ndarray:
    """Less their domain's mean, which says nothing of any one video."""
    directions = _of_length_one(features)
    return _of_length_one(directions - directions.mean(0))


def _of_length_one(rows: np.ndarray) -> np.ndarray:
    return rows / np.linalg.norm(rows, axis=1, keepdims=True).clip(1e-12)
