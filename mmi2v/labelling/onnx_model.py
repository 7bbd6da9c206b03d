"""Labels videos with ONNX Runtime: those of an export, and those that a ``model.pth`` carries."""

import argparse
import json
import zipfile
from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext
from functools import partial
from pathlib import Path

import numpy as np

from ..clips import run_clip_transforms
from ..clips.reading import ClipReader, ClipShape, map_ahead, window_readers
from ..cores import cores_for_this_rank
from ..errors import InputError, exit_on_error
from ..fileio.atomic import require_known_format
from ..fileio.cache import if_on_this_machine
from ..fileio.decode import shrink
from ..fileio.store import FrameStore
from ..fileio.windows import WindowSettings
from ..log import progress
from ..predictions import Prediction, decide, require_finite
from ..structures.segment import Segment
from .command import add_labelling_arguments, label_and_report
from .features import FeatureSettings, GraphFeatures
from .graph import EncoderGraph, Graph
from .videos import EncodingAhead, Labeller, PathLike, list_videos_to_label

GRAPH = 'model.onnx'
ENCODER_GRAPH = 'encoder.onnx'
SETTINGS = 'model.json'


class OnnxModel:
    """A model whose graph gives each class's probability.

    The graph takes a clip's bytes or, where the folder has an encoder's graph too, its features.
    """

    def __init__(self, folder: Path | zipfile.Path) -> None:
        settings = json.loads((folder / SETTINGS).read_bytes())
        require_known_format(settings['format_version'], Path(str(folder)))
        self.classes: list[str] = settings['classes']
        self._is_open_set: bool = settings['is_open_set']
        self._clip = ClipShape(**settings['clip'])
        self._pipeline: list[dict] = settings.get('pipeline', [])
        cache_dir = if_on_this_machine(settings.get('cache_dir'))
        self._store = FrameStore.at(cache_dir, keeps_frames=False, **settings['decoding'])
        self._graph = Graph((folder / GRAPH).read_bytes(), may_use_gpu='features' not in settings)
        self._features: GraphFeatures | None = None
        windows = None if settings['windows'] is None else WindowSettings(**settings['windows'])
        ahead: EncodingAhead = nullcontext
        if 'features' in settings:
            cached = FeatureSettings(**settings['features'])
            (self._view,) = cached.views
            encoder = EncoderGraph((folder / ENCODER_GRAPH).read_bytes())
            self._features = GraphFeatures(cached, encoder, self._store, self._clip)
            ahead = partial(self._features.encoding_ahead, self._view)
        self.labeller = Labeller(self.classes, self._store, windows, self._score, ahead)

    def predict(self, videos: PathLike | Iterable[PathLike]) -> list[Prediction]:
        """Label videos, folders or lists."""
        return list(self.labeller.rows(list_videos_to_label(videos)))

    def predict_frames(self, frames: Sequence[np.ndarray], name: str = '') -> Prediction:
        """Label one clip that is held in memory, as ``(H, W, 3)`` RGB bytes for each frame."""
        if self._store.flow_method:
            raise InputError('A model of two streams reads files, for which it computes flow.')
        shapes = {np.shape(frame) for frame in frames}
        is_bytes = all(np.asarray(frame).dtype == np.uint8 for frame in frames)
        if len(shapes) != 1 or shapes.pop()[2:] != (3,) or not is_bytes:
            raise InputError('Give one or more frames of one size, each as (H, W, 3) RGB bytes.')
        segment = Segment(name, Path(name), length=len(frames))
        small = [shrink(np.ascontiguousarray(frame), self._store.short_side) for frame in frames]
        scores = self._run(ClipReader(segment, self._store, _rgb=dict(enumerate(small))))
        return decide(segment, scores, float(self._none(scores)), self.classes)

    def _score(self, segments: Sequence[Segment]) -> tuple[np.ndarray, np.ndarray]:
        with ThreadPoolExecutor(cores_for_this_rank()) as pool:
            if self._features:
                features = self._features.features(segments, [self._view], 'the videos')
                rows = pool.map(lambda views: self._graph.run(views[self._view])[0], features)
            else:
                rows = map_ahead(pool, self._run, window_readers(segments, self._store))
            scores = np.stack(list(progress(rows, 'Labelling the videos', len(segments))))
        return scores, self._none(scores)

    def _none(self, scores: np.ndarray) -> np.ndarray:
        require_finite(scores)
        return (1 - scores.sum(-1)).clip(0) * self._is_open_set

    def _run(self, reader: ClipReader) -> np.ndarray:
        if self._features:
            steps = self._features.repeated(self._features.encoded(reader, self._view))
            return self._graph.run(steps)[0]
        results = run_clip_transforms(self._pipeline, reader, self._clip, seed=0)
        return self._graph.run(*(results[key] for key in ('imgs', 'flow') if key in results))[0]


def main(folder: Path) -> None:
    parser = argparse.ArgumentParser(description='Label videos, and print the rows as CSV.')
    add_labelling_arguments(parser)
    given = parser.parse_args()
    with exit_on_error():
        label_and_report(given, lambda listed: OnnxModel(folder).labeller.rows(listed))
