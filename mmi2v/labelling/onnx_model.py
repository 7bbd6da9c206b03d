"""Labels videos with a folder that ``mmi2v export --format onnx`` wrote."""

import argparse
from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import onnxruntime

from ..clips import CLIP_TRANSFORMS
from ..clips.reading import ClipReader, ClipShape, map_ahead, window_readers
from ..clips.results import seeded, start_results
from ..cores import usable_cores
from ..errors import InputError, exit_on_error
from ..fileio.atomic import read_json
from ..fileio.decode import shrink
from ..fileio.store import FrameStore
from ..fileio.windows import WindowSettings
from ..log import progress
from ..predictions import Prediction, decide
from ..structures.segment import Segment
from .command import add_labelling_arguments, label_and_report
from .videos import Labeller, PathLike, list_videos_to_label

GRAPH = 'model.onnx'
SETTINGS = 'model.json'
_KEY_OF_STREAM = dict(rgb='imgs', flow='flow')


class OnnxModel:
    """An exported model. Its graph takes a clip's bytes, and gives each class's probability."""

    def __init__(self, folder: PathLike) -> None:
        settings = read_json(Path(folder, SETTINGS))
        self.classes: list[str] = settings['classes']
        self._is_open_set: bool = settings['is_open_set']
        self._clip = ClipShape(**settings['clip'])
        self._transforms = [CLIP_TRANSFORMS[s.pop('type')](**s) for s in settings['pipeline']]
        self._store = FrameStore.at(keeps_frames=False, **settings['decoding'])
        windows = settings['windows'] and WindowSettings(**settings['windows'])
        self.labeller = Labeller(self.classes, self._store, windows, self._score)
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # clips go side by side, so none depends on another
        providers = set(onnxruntime.get_available_providers()) & {'CUDAExecutionProvider'}
        self._session = onnxruntime.InferenceSession(
            Path(folder, GRAPH), options, [*providers, 'CPUExecutionProvider']
        )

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
        with ThreadPoolExecutor(usable_cores()) as pool:
            rows = map_ahead(pool, self._run, window_readers(segments, self._store))
            scores = np.stack(list(progress(rows, 'Labelling the videos', len(segments))))
        return scores, self._none(scores)

    def _none(self, scores: np.ndarray) -> np.ndarray:
        return (1 - scores.sum(-1)).clip(0) * self._is_open_set

    def _run(self, reader: ClipReader) -> np.ndarray:
        results = seeded(start_results(reader, self._clip), 0, 0)
        for transform in self._transforms:
            results = transform(results)
        names = (given.name for given in self._session.get_inputs())
        clips = {name: np.asarray(results[_KEY_OF_STREAM[name]]) for name in names}
        return self._session.run(None, clips)[0]


def main(folder: Path) -> None:
    parser = argparse.ArgumentParser(description='Label videos, and print the rows as CSV.')
    add_labelling_arguments(parser)
    given = parser.parse_args()
    with exit_on_error():
        label_and_report(given, lambda listed: OnnxModel(folder).labeller.rows(listed))
