"""Runs a frozen backbone once for each file, so that training on top of it takes seconds."""

import hashlib
import io
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from torch import nn

from ..acceleration.threads import torch_pool
from ..errors import InputError, suggest
from ..fileio.atomic import FORMAT_VERSION, atomic_write
from ..fileio.isolation import usable_cores
from ..fileio.store import FrameStore, Media, digest_of
from ..log import progress
from .pipeline import ClipReader, ClipShape, Pipeline, clips_of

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


class FeatureCache:
    """Features of the original files, kept on disk by content, weights and view."""

    def __init__(
        self, settings: FeatureSettings, backbone: nn.Module, store: FrameStore, clip: ClipShape
    ) -> None:
        if not hasattr(backbone, 'encode'):
            raise InputError(
                f'feature_cache needs a FrozenFrames backbone, not {type(backbone).__name__}. '
                'To train another backbone, start from the omrs or dirp recipe.'
            )
        if store.flow_method:
            raise InputError('feature_cache works on one stream. Remove flow_model.')
        self.settings, self.store, self.clip = settings, store, clip
        self.backbone: Any = backbone
        weights = hashlib.sha256()
        for tensor in (*backbone.parameters(), *backbone.buffers()):
            weights.update(tensor.detach().cpu().contiguous().numpy().data)
        self._identity = [FORMAT_VERSION, weights.hexdigest(), clip.height_width, store.short_side]

    def fill(self, media: Sequence[Media], views: Iterable[str], what: str) -> None:
        """Encode what is missing: each file alone and on one thread, so that its features don't
        depend on its neighbours or on the number of cores."""
        jobs = {
            path: (one, view)
            for view in sorted(views)
            for one, path in zip(media, self._paths(media, view), strict=True)
            if not path.exists()
        }
        if not jobs:
            return
        with torch_pool(usable_cores()) as pool:
            encoded = pool.map(lambda job: self._encode(*job), jobs.values())
            for data, path in zip(
                progress(encoded, f'Encoding {what}', len(jobs)), jobs, strict=True
            ):
                with atomic_write(path) as file:
                    file.write(data)

    def load(self, media: Sequence[Media], views: Iterable[str]) -> list[dict[str, np.ndarray]]:
        """Each file's ``(steps, D)`` features by view. A photo's one step is repeated."""
        loaded: list[dict[str, np.ndarray]] = [{} for _ in media]
        for view in views:
            for features, path in zip(loaded, self._paths(media, view), strict=True):
                steps = np.load(path)
                features[view] = np.broadcast_to(steps, (self.settings.steps, steps.shape[1]))
        return loaded

    def _paths(self, media: Sequence[Media], view: str) -> list:
        recipe = digest_of([self._identity, self.settings.pixel_pipeline(view)])
        return [self.store.features_path(f'{one.digest}-{recipe}') for one in media]

    @torch.no_grad()
    def _encode(self, media: Media, view: str) -> bytes:
        pipeline = Pipeline(self.settings.pixel_pipeline(view, 1 if media.frames == 1 else None))
        if pipeline.has_foreign:
            raise InputError(f"feature_cache's view {view!r} can hold mmi2v's transforms only.")
        seed = int(digest_of([media.digest, view]), 16)
        results = pipeline(ClipReader(media, self.store, original=True), self.clip, seed, seed)
        pixels = clips_of(results)['rgb'].to(next(self.backbone.parameters()).device)
        buffer = io.BytesIO()
        np.save(buffer, self.backbone.encode(pixels.movedim(-1, 1))[0].cpu().numpy())
        return buffer.getvalue()
