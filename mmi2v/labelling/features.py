"""Runs a frozen encoder once for each file, and keeps what it gives."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from functools import partial

import numpy as np

from ..clips import PICTURE_TRANSFORMS, SampleClip, run_clip_transforms
from ..clips.reading import ClipReader, ClipShape, map_ahead, window_readers
from ..cores import cores_for_this_rank
from ..errors import InputError, suggest
from ..fileio.atomic import FORMAT_VERSION
from ..fileio.features import load_array, save_array
from ..fileio.store import FrameStore, digest_of
from ..fileio.tapping import FrameTaker, FrameWish, Pictures
from ..log import counter, progress
from ..structures.segment import Segment
from .backlog import Backlog
from .graph import EncoderGraph

MOTION_GAP = 2


@dataclass(frozen=True)
class FeatureSettings:
    """A config's ``feature_cache``.

    Attributes:
        steps: How many evenly spaced moments of a video are encoded.
        views: Lists of transforms by name. Each is drawn once for a file.
    """

    steps: int
    views: dict[str, list[dict]]

    def pixel_pipeline(self, view: str, steps: int | None = None) -> list[dict]:
        if view not in self.views:
            raise InputError(f'feature_cache has no view {view!r}. {suggest(view, self.views)}')
        frames = steps or self.steps
        sample = dict(type='SampleClip', mode='uniform', frames=frames, follow=MOTION_GAP)
        return [sample, *self.views[view], dict(type='RenderClip')]

    def changes_pictures_only(self, view: str) -> bool:
        """Whether the view is made of mmi2v's own transforms, and reads ``chosen_frames`` alone."""
        return all(step['type'] in PICTURE_TRANSFORMS for step in self.pixel_pipeline(view)[1:-1])

    def chosen_frames(self, length: int) -> list[int]:
        sample = SampleClip('uniform', self.steps, follow=MOTION_GAP)
        return sample(dict(total_frames=length))['frame_inds'].tolist()


class CachedFeatures(ABC):
    """Features of the original files, kept on disk by content, encoder and view."""

    def __init__(self, settings: FeatureSettings, store: FrameStore, clip: ClipShape) -> None:
        self.settings = settings
        self.store = store
        self.clip = clip

    def features(
        self, segments: Sequence[Segment], views: Iterable[str], what: str
    ) -> list[dict[str, np.ndarray]]:
        """Each segment's ``(steps, D)`` features by view. A photo's one step is repeated."""
        by_view = {view: self._of_view(segments, view, what) for view in sorted(views)}
        return [{view: by_view[view][at] for view in by_view} for at in range(len(segments))]

    @contextmanager
    def encoding_ahead(self, view: str) -> Iterator[FrameTaker | None]:
        """Fills the cache from the pass that examines files, so that each is decoded once."""
        if not self.settings.changes_pictures_only(view):
            yield None
            return
        recipe = self._recipe(view)
        begun: set[str] = set()

        def encode(reader: ClipReader, key: str) -> None:
            save_array(self.store, key, self.encoded(reader, view))
            if reader.segment.is_window:
                windows.update()

        def take(segment: Segment, pictures: Pictures) -> None:
            key = f'{segment.digest}-{recipe}'
            if key not in begun and load_array(self.store, key) is None:
                begun.add(key)
                reader = ClipReader(segment, self.store, original=True, _rgb=pictures)
                backlog.add(partial(encode, reader, key))

        with counter('Encoding windows') as windows, self._pool() as pool:
            backlog = Backlog(pool, 2 * cores_for_this_rank())
            yield FrameTaker(FrameWish(self.settings.chosen_frames, self.store.short_side), take)
            backlog.finish()

    def encoded(self, reader: ClipReader, view: str) -> np.ndarray:
        """One segment's features, past the cache."""
        segment = reader.segment
        pipeline = self.settings.pixel_pipeline(view, 1 if segment.length == 1 else None)
        return self._encode(reader, pipeline, int(digest_of([segment.digest, view]), 16))

    def repeated(self, steps: np.ndarray) -> np.ndarray:
        shape = (self.settings.steps, steps.shape[1])
        return np.broadcast_to(steps, shape) if len(steps) == 1 else steps

    @abstractmethod
    def _identity(self, pipeline: list[dict]) -> object:
        """Names the encoder, and whatever else decides the features beyond the settings."""

    @abstractmethod
    def _encode(self, reader: ClipReader, pipeline: list[dict], seed: int) -> np.ndarray: ...

    @abstractmethod
    def _pool(self) -> AbstractContextManager[ThreadPoolExecutor]:
        """Each file is encoded alone and on one thread, so that it depends on nothing else."""

    def _recipe(self, view: str) -> str:
        pipeline = self.settings.pixel_pipeline(view)
        inputs = [self.clip.height_width, self.store.short_side]
        return digest_of([FORMAT_VERSION, self._identity(pipeline), inputs, pipeline])

    def _of_view(self, segments: Sequence[Segment], view: str, what: str) -> list[np.ndarray]:
        recipe = self._recipe(view)
        keys = [f'{segment.digest}-{recipe}' for segment in segments]
        found = {key: array for key in keys if (array := load_array(self.store, key)) is not None}
        missing = {key: segments[at] for at, key in enumerate(keys) if key not in found}
        if missing:
            is_known = self.settings.changes_pictures_only(view)
            choose = self.settings.chosen_frames if is_known else range
            with self._pool() as pool:
                readers = window_readers(missing.values(), self.store, choose)
                encoded = map_ahead(pool, lambda reader: self.encoded(reader, view), readers)
                shown = progress(encoded, f'Encoding {what}', len(missing))
                for array, key in zip(shown, missing, strict=True):
                    save_array(self.store, key, array)
                    found[key] = array
        return [self.repeated(found[key]) for key in keys]


class GraphFeatures(CachedFeatures):
    """The features of an encoder's graph, through mmi2v's own transforms. No torch runs."""

    def __init__(
        self, settings: FeatureSettings, graph: EncoderGraph, store: FrameStore, clip: ClipShape
    ) -> None:
        super().__init__(settings, store, clip)
        self.graph = graph

    def _identity(self, pipeline: list[dict]) -> object:
        return self.graph.digest

    def _encode(self, reader: ClipReader, pipeline: list[dict], seed: int) -> np.ndarray:
        return self.graph.encode(run_clip_transforms(pipeline, reader, self.clip, seed)['imgs'])

    def _pool(self) -> ThreadPoolExecutor:
        return ThreadPoolExecutor(cores_for_this_rank())
