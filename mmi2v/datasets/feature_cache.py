"""Runs a frozen backbone once for each file, so that training on top of it takes seconds."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager

import numpy as np
import torch
from torch import nn

from ..acceleration.threads import torch_pool
from ..clips.reading import ClipReader, ClipShape
from ..code_identity import code_digests
from ..cores import cores_for_this_rank
from ..errors import InputError
from ..fileio.store import FrameStore
from ..labelling.features import CachedFeatures, FeatureSettings
from ..models.backbones.encoder import Encoder, weights_digest
from ..models.backbones.frozen_frames import FrozenFrames
from .pipeline import Pipeline, clips_of


class FeatureCache(CachedFeatures):
    """The cached features of any encoder, through any transforms.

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
        super().__init__(settings, store, clip)
        self.encoder = encoder
        self._device = next(encoder.parameters(), torch.empty(0)).device
        options = {k: v for k, v in (encoder_config or {}).items() if k != 'pretrained'}
        if isinstance(encoder, FrozenFrames):
            options['int8'] = encoder.runs_in_int8
        code = code_digests(map(type, encoder.modules()))
        self._encoder_identity = [weights_digest(encoder), options, code]

    def _identity(self, pipeline: list[dict]) -> object:
        code = code_digests(map(type, Pipeline(pipeline).all_transforms()))
        return [self._encoder_identity, code]

    @torch.no_grad()
    def _encode(self, reader: ClipReader, pipeline: list[dict], seed: int) -> np.ndarray:
        results = Pipeline(pipeline)(reader, self.clip, seed, seed)
        pixels = clips_of(results)['rgb'].to(self._device)
        return self.encoder.encode(pixels.movedim(-1, 1))[0].cpu().numpy()

    def _pool(self) -> AbstractContextManager[ThreadPoolExecutor]:
        return torch_pool(cores_for_this_rank())
