"""Runs a frozen backbone once for each file, so that training on top of it takes seconds."""

import hashlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from weakref import WeakKeyDictionary

import numpy as np
import torch
from torch import nn

from ..acceleration.threads import torch_pool
from ..clips.reading import ClipReader, ClipShape, map_ahead, window_readers
from ..code_identity import code_digests
from ..cores import cores_for_this_rank
from ..errors import InputError, suggest
from ..fileio.atomic import FORMAT_VERSION
from ..fileio.features import load_array, save_array
from ..fileio.store import FrameStore, digest_of
from ..log import progress
from ..models.backbones.encoder import Encoder
from ..structures.segment import Segment
from .pipeline import Pipeline, clips_of

MOTION_GAP = 2
_DIGESTS: WeakKeyDictionary[nn.Module, str] = WeakKeyDictionary()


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
    """Features of the original files, kept on disk by content, encoder and view.

    Args:
        encoder_config: What the encoder was built with, which may matter beyond its weights.
    """

    def __init__(
        self,
        settings: FeatureSettings,
        encoder: nn.Module,
        store: FrameStore,
        clip: ClipShape,
        encoder_config: dict | None = None,
    ) -> None:
        if not isinstance(encoder, Encoder):
            raise InputError(
                f'feature_cache needs a frozen backbone with an `encode` method, such as '
                f'FrozenFrames, not {type(encoder).__name__}. To train another backbone, start '
                'from the omrs or dirp recipe.'
            )
        if store.flow_method:
            raise InputError('feature_cache works on one stream. Remove flow_model.')
        self.settings = settings
        self.encoder = encoder
        self.store = store
        self.clip = clip
        self._device = next(encoder.parameters(), torch.empty(0)).device
        options = {k: v for k, v in (encoder_config or {}).items() if k != 'pretrained'}
        code = code_digests(map(type, encoder.modules()))
        inputs = [clip.height_width, store.short_side]
        self._identity = [FORMAT_VERSION, weights_digest(encoder), options, code, inputs]

    def features(
        self, segments: Sequence[Segment], views: Iterable[str], what: str
    ) -> list[dict[str, np.ndarray]]:
        """Each segment's ``(steps, D)`` features by view. A photo's one step is repeated."""
        by_view = {view: self._of_view(segments, view, what) for view in sorted(views)}
        return [{view: by_view[view][at] for view in by_view} for at in range(len(segments))]

    def _of_view(self, segments: Sequence[Segment], view: str, what: str) -> list[np.ndarray]:
        steps = self.settings.pixel_pipeline(view)
        code = code_digests(map(type, Pipeline(steps).all_transforms()))
        recipe = digest_of([self._identity, steps, code])
        keys = [f'{segment.digest}-{recipe}' for segment in segments]
        found = {key: array for key in keys if (array := load_array(self.store, key)) is not None}
        missing = {key: segments[at] for at, key in enumerate(keys) if key not in found}
        if missing:
            # Each alone and on one thread, so that its features depend on nothing else.
            with torch_pool(cores_for_this_rank()) as pool:
                readers = window_readers(missing.values(), self.store)
                encoded = map_ahead(pool, lambda reader: self._encode(reader, view), readers)
                shown = progress(encoded, f'Encoding {what}', len(missing))
                for array, key in zip(shown, missing, strict=True):
                    save_array(self.store, key, array)
                    found[key] = array
        return [self._repeated(found[key]) for key in keys]

    def _repeated(self, steps: np.ndarray) -> np.ndarray:
        shape = (self.settings.steps, steps.shape[1])
        return np.broadcast_to(steps, shape) if len(steps) == 1 else steps

    @torch.no_grad()
    def _encode(self, reader: ClipReader, view: str) -> np.ndarray:
        segment = reader.segment
        pipeline = Pipeline(self.settings.pixel_pipeline(view, 1 if segment.length == 1 else None))
        seed = int(digest_of([segment.digest, view]), 16)
        results = pipeline(reader, self.clip, seed, seed)
        pixels = clips_of(results)['rgb'].to(self._device)
        return self.encoder.encode(pixels.movedim(-1, 1))[0].cpu().numpy()


def weights_digest(model: nn.Module) -> str:
    """Names a frozen model's weights."""
    if model not in _DIGESTS:
        digest = hashlib.sha256()
        for tensor in (*model.parameters(), *model.buffers()):
            digest.update(tensor.detach().cpu().contiguous().numpy().data)
        _DIGESTS[model] = digest.hexdigest()
    return _DIGESTS[model]
