"""A stage's recognizer, and the way from media to its inputs. Predicting needs no more."""

import copy
from collections.abc import Collection, Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np
import torch
from mmengine.device import get_device
from mmengine.model import revert_sync_batchnorm
from mmengine.registry import init_default_scope
from torch import Tensor, nn

from ..datasets.feature_cache import FeatureCache, FeatureSettings
from ..datasets.pipeline import ClipShape, Pipeline
from ..datasets.samples import Samples
from ..fileio.store import Media, digest_of
from ..models.recognizers import TwoStreamRecognizer
from ..models.recognizers.building import build_recognizer
from ..models.recognizers.passes import use_channels_last
from ..models.weights import load_exactly
from ..seeds import derive_seed, seed_everything
from .config.settings import RunSettings
from .device import choose_autocast, choose_workers
from .inference import Outputs, Predictor, VideoDataset
from .processes import on_each_node


class StageModel:
    """``built`` holds starting recognizers by their settings, so that stages can share one."""

    def __init__(
        self, name: str, run: RunSettings, classes: list[str], built: dict | None = None
    ) -> None:
        init_default_scope('mmaction')
        self.name, self.run, self.classes, self.seed = name, run, classes, run.seed
        self.settings = settings = run.stages[name]
        self.clip = ClipShape(**settings.clip)
        self.store = run.store(with_flow=settings.flow_model is not None)
        self.test_pipeline = Pipeline(settings.test_pipeline)
        self.workers = choose_workers(settings.num_workers, settings.feature_cache is not None)
        self._built = {} if built is None else built
        self._encoder: nn.Module | None = None

    def starting_recognizer(self) -> Any:
        """Seeded and pretrained, as training begins."""
        settings = self.settings
        key = digest_of([settings.model, settings.flow_model, settings.load_from, self.clip.size])
        if key not in self._built:
            seed_everything(derive_seed(self.seed, 'recognizer'))
            self._built[key] = self._build(pretrained=True)
        return self._placed(copy.deepcopy(self._built[key]))

    def trained_recognizer(self, weights: Mapping[str, Tensor], source: object) -> Any:
        recognizer = self._build(pretrained=False)
        load_exactly(recognizer, weights, source)
        return self._placed(revert_sync_batchnorm(recognizer))

    def autocast(self, recognizer: nn.Module) -> torch.dtype | None:
        return choose_autocast(self.settings.precision, self.settings.optim_wrapper, recognizer)

    def predictor(self, recognizer: nn.Module) -> Predictor:
        compiled = any(part._compiled_call_impl for part in recognizer.modules())
        return Predictor(recognizer, self.autocast(recognizer), self.workers, compiled)

    def samples(
        self,
        media: Sequence[Media],
        views: Collection[str],
        what: str,
        labels: np.ndarray | None = None,
    ) -> Samples:
        """``views`` are the cached ones that will be read. Every rank must call this."""
        if not views:
            return Samples(media, self.store, self.clip, labels)
        on_each_node(lambda: self._feature_cache.fill(media, views, what))
        return Samples(media, self.store, self.clip, labels, self._feature_cache.load(media, views))

    def test_videos(self, media: Sequence[Media], what: str) -> VideoDataset:
        samples = self.samples(media, self.test_pipeline.cached_views, what)
        return VideoDataset(samples, self.test_pipeline)

    def predict(self, recognizer: nn.Module, media: Sequence[Media], what: str) -> Outputs:
        return self.predictor(recognizer).all(self.test_videos(media, what), f'Labelling {what}')

    @cached_property
    def _feature_cache(self) -> FeatureCache:
        encoder = self._encoder or self.starting_recognizer().backbone
        settings = FeatureSettings(**self.settings.feature_cache or {})
        return FeatureCache(settings, encoder, self.store, self.clip)

    def _build(self, pretrained: bool) -> nn.Module:
        settings, shape = self.settings, (len(self.classes), self.clip.height_width)
        rgb = build_recognizer(settings.model, *shape, settings.load_from, pretrained)
        if settings.flow_model is None:
            return rgb
        return TwoStreamRecognizer(
            rgb, build_recognizer(settings.flow_model, *shape, None, pretrained)
        )

    def _placed(self, recognizer: Any) -> nn.Module:
        recognizer = recognizer.to(get_device())
        if self.settings.channels_last:
            use_channels_last(recognizer)
        if self.settings.feature_cache:
            self._encoder = getattr(recognizer, 'backbone', recognizer)
        return recognizer
