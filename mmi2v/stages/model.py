"""A stage's recognizer, and the way from segments to its inputs. Predicting needs no more."""

import copy
from collections.abc import Collection, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field

import torch
from mmengine.device import get_device
from mmengine.model import revert_sync_batchnorm
from mmengine.registry import init_default_scope
from torch import Tensor, nn

from ..acceleration.layout import use_channels_last
from ..acceleration.undrawn_weights import UndrawnWeights
from ..clips import CLIP_TRANSFORMS
from ..clips.reading import ClipShape
from ..datasets import SegmentDataset
from ..datasets.cross_domain_dataset import SingleView
from ..datasets.feature_cache import FeatureCache
from ..datasets.pipeline import Pipeline
from ..distributed import rank_and_world, share_of
from ..engine.device import choose_autocast, choose_workers
from ..engine.inference import Outputs, Predictor
from ..engine.processes import from_every_rank
from ..errors import InputError
from ..fileio.store import digest_of
from ..fileio.tapping import FrameTaker
from ..labelling.features import CachedFeatures, FeatureSettings, GraphFeatures
from ..labelling.graph import EncoderGraph, Graph
from ..models.backbones.encoder import Encoder, weights_digest
from ..models.backbones.encoder_graph import encoder_graph
from ..models.backbones.frozen_frames import FrozenFrames
from ..models.recognizers import TwoStreamRecognizer
from ..models.recognizers.building import build_recognizer, complete_model, without_weights
from ..models.recognizers.head_graph import has_graphs, head_graph
from ..models.recognizers.two_stream import streams_of
from ..models.weights import load_exactly
from ..seeds import derive_seed, seed_everything
from ..structures.segment import Segment
from ..structures.tables import Labels
from .settings import RunSettings

_BACKBONE = 'backbone.'
_SEGMENTS_AT_ONCE = 2000


@dataclass
class SharedParts:
    """What is slow to build, by its settings, so that the stages of a run build it once."""

    recognizers: dict[str, nn.Module] = field(default_factory=dict)
    feature_caches: dict[str, CachedFeatures] = field(default_factory=dict)


class StageModel:
    """The maker of a stage's recognizers, and of the datasets that they read."""

    def __init__(
        self, name: str, run: RunSettings, classes: list[str], shared: SharedParts | None = None
    ) -> None:
        init_default_scope('mmaction')
        self.name = name
        self.run = run
        self.classes = classes
        self.seed = run.seed
        self.settings = settings = run.stages[name]
        self.clip = ClipShape(**settings.clip)
        self.store = run.store(with_flow=settings.flow_model is not None)
        self.test_pipeline = Pipeline(settings.test_pipeline)
        self.workers = choose_workers(settings.num_workers, settings.feature_cache is not None)
        self._shared = shared or SharedParts()
        self._key = digest_of(
            [settings.model, settings.flow_model, settings.load_from, self.clip.size, classes]
            + [self.seed, settings.channels_last]
        )

    def starting_recognizer(self) -> nn.Module:
        """A new one, seeded and pretrained, as training begins. Only a frozen encoder is shared."""
        first = self._first_recognizer()
        encoder = frozen_encoder(first)
        return copy.deepcopy(first, {id(encoder): encoder})

    def checkpoint(self, recognizer: nn.Module, whole: bool = False) -> dict:
        """In mmaction's format. Unless ``whole``, a pretrained frozen encoder is only named."""
        weights = recognizer.state_dict()
        meta: dict[str, object] = dict(stage=self.name, dataset_meta=dict(classes=self.classes))
        encoder = frozen_encoder(recognizer)
        source = self.settings.load_from or without_weights(self.settings.model)[1]
        if encoder and source and not whole:
            meta['encoder'] = dict(pretrained=source, digest=weights_digest(encoder))
            weights = {k: value for k, value in weights.items() if not k.startswith(_BACKBONE)}
        return dict(meta=meta, state_dict=weights)

    def load_into(self, recognizer: nn.Module, checkpoint: Mapping, source: object) -> None:
        """``recognizer`` must be a starting one if the checkpoint only names its encoder."""
        weights: dict[str, Tensor] = checkpoint['state_dict']
        left_out = None
        if named := checkpoint['meta'].get('encoder'):
            encoder = frozen_encoder(recognizer)
            if encoder is None or weights_digest(encoder) != named['digest']:
                raise InputError(f'{source} needs the encoder {named["pretrained"]} as it was.')
            left_out = _BACKBONE
        load_exactly(recognizer, weights, source, left_out)

    def trained_recognizer(self, checkpoint: Mapping, source: object) -> nn.Module:
        if 'encoder' in checkpoint['meta']:
            recognizer = self.starting_recognizer()
            self.load_into(recognizer, checkpoint, source)
            return recognizer
        with UndrawnWeights():
            recognizer = self._build(pretrained=False)
        self.load_into(recognizer, checkpoint, source)
        return self._placed(revert_sync_batchnorm(recognizer))

    def autocast(self, recognizer: nn.Module) -> torch.dtype | None:
        return choose_autocast(self.settings.precision, self.settings.optim_wrapper, recognizer)

    def predictor(self, recognizer: nn.Module) -> Predictor:
        return Predictor(recognizer, self.autocast(recognizer), self.workers)

    def dataset(
        self,
        recognizer: nn.Module,
        segments: Sequence[Segment],
        views: Collection[str],
        what: str,
        labels: Labels | None = None,
        original: bool = False,
    ) -> SegmentDataset:
        """``views`` are the cached ones that will be read. The ranks share out the encoding."""
        features = None
        if views:
            cache = self._feature_cache(recognizer)
            own = segments[share_of(len(segments), *rank_and_world())]
            shares = from_every_rank(lambda: cache.features(own, views, what))
            features = [row for share in shares for row in share]
        return SegmentDataset(segments, self.store, self.clip, labels, features, original)

    def test_videos(
        self, recognizer: nn.Module, segments: Sequence[Segment], what: str
    ) -> SingleView:
        views = self.test_pipeline.cached_views
        dataset = self.dataset(recognizer, segments, views, what, original=True)
        return SingleView(dataset, self.test_pipeline)

    def predict(self, recognizer: nn.Module, segments: Sequence[Segment], what: str) -> Outputs:
        """In parts, so that the cached features of hours of windows are never held at once."""
        graph = self.head_graph(recognizer)
        predictor = Predictor(recognizer, self.autocast(recognizer), self.workers, graph)
        starts = range(0, len(segments), _SEGMENTS_AT_ONCE)
        parts = []
        for number, start in enumerate(starts, 1):
            name = what if len(starts) == 1 else f'{what}, part {number} of {len(starts)}'
            videos = self.test_videos(recognizer, segments[start : start + _SEGMENTS_AT_ONCE], name)
            parts.append(predictor.all(videos, f'Labelling {name}'))
        return Outputs.joined(parts)

    def encoding_ahead(self, recognizer: nn.Module) -> AbstractContextManager[FrameTaker | None]:
        """An offer to encode files while they are examined, if all is read from one view."""
        view = self.whole_view()
        if view is None or len((self.settings.feature_cache or {}).get('views', ())) != 1:
            return nullcontext()
        return self._feature_cache(recognizer).encoding_ahead(view)

    def whole_view(self) -> str | None:
        """The cached view that testing reads, if it reads all its steps and nothing else."""
        kinds = [(step.get('type'), step.get('mode')) for step in self.settings.test_pipeline]
        if kinds != [('SampleClip', 'all'), ('ReadFeatures', None)]:
            return None
        (view,) = self.test_pipeline.cached_views
        return view

    def encoder_graph(self, recognizer: nn.Module) -> EncoderGraph | None:
        """The graph of an 8-bit encoder, if mmi2v's own transforms make all that it is shown."""
        encoder = frozen_encoder(recognizer)
        if not isinstance(encoder, FrozenFrames) or not encoder.int8 or self.store.flow_method:
            return None
        views = (self.settings.feature_cache or {}).get('views', {}).values()
        transforms = (step for view in views for step in Pipeline(view).transforms)
        if not views or any(type(step) not in CLIP_TRANSFORMS.values() for step in transforms):
            return None
        return encoder_graph(encoder, self.clip.height_width, self.store)

    def head_graph(self, recognizer: nn.Module) -> Graph | None:
        """The graph of all that follows that encoder, if it is the default recipe's."""
        if not (has_graphs(recognizer) and self.whole_view()):
            return None
        return head_graph(recognizer, FeatureSettings(**self.settings.feature_cache or {}).steps)

    def _feature_cache(self, recognizer: nn.Module) -> CachedFeatures:
        key = digest_of([self._key, self.settings.feature_cache])
        if key not in self._shared.feature_caches:
            settings = FeatureSettings(**self.settings.feature_cache or {})
            model = complete_model(self.settings.model, len(self.classes), self.clip.height_width)
            encoder = streams_of(recognizer)['rgb'].backbone
            runs_in_int8 = isinstance(encoder, FrozenFrames) and encoder.runs_in_int8
            cache: CachedFeatures
            if runs_in_int8 and (graph := self.encoder_graph(recognizer)):
                cache = GraphFeatures(settings, graph, self.store, self.clip)
            else:
                cache = FeatureCache(settings, encoder, self.store, self.clip, model['backbone'])
            self._shared.feature_caches[key] = cache
        return self._shared.feature_caches[key]

    def _first_recognizer(self) -> nn.Module:
        if self._key not in self._shared.recognizers:
            seed_everything(derive_seed(self.seed, 'recognizer'))
            self._shared.recognizers[self._key] = self._placed(self._build(pretrained=True))
        return self._shared.recognizers[self._key]

    def _build(self, pretrained: bool) -> nn.Module:
        settings = self.settings
        shape = len(self.classes), self.clip.height_width
        rgb = build_recognizer(settings.model, *shape, settings.load_from, pretrained)
        if settings.flow_model is None:
            return rgb
        flow = build_recognizer(settings.flow_model, *shape, None, pretrained)
        return TwoStreamRecognizer(rgb, flow)

    def _placed(self, recognizer: nn.Module) -> nn.Module:
        recognizer = recognizer.to(get_device())
        if self.settings.channels_last:
            use_channels_last(recognizer)
        return recognizer


def frozen_encoder(recognizer: nn.Module) -> nn.Module | None:
    """The backbone, if it is an encoder that nothing trains."""
    backbone = dict(recognizer.named_children()).get('backbone')
    if not isinstance(backbone, Encoder) or any(p.requires_grad for p in backbone.parameters()):
        return None
    return backbone
