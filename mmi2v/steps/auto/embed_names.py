"""Puts the classes' names, a vocabulary of actions and all videos into one space."""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
import torch
import torch.nn.functional as F
from mmaction.registry import MODELS, TASK_UTILS
from mmengine.device import get_device
from torch import Tensor
from torchvision.models.video import R3D_18_Weights

from ...clips.reading import ClipShape
from ...datasets.feature_cache import FeatureCache
from ...errors import DownloadError
from ...fileio.features import load_array, save_array
from ...fileio.store import digest_of
from ...labelling.features import FeatureSettings
from ...models.backbones.frozen_frames import FrozenFrames
from ...models.backbones.xclip import XCLIP_SHAPES
from ...models.heads import NeighbourHead
from ...models.names import NameMatcher
from ...models.names.prompts import TEMPLATES
from ...models.necks import CueBlendNeck
from ...models.recognizers.building import without_weights
from ...models.weights.sources import find_weights, with_weights_by_content
from ...stages import Stage, Step
from ...structures.segment import Segment
from ...structures.tables import Features, keys_of
from .tables import LinearMap, cached_view, model_part, read_features

KINETICS_ACTIONS: list[str] = R3D_18_Weights.KINETICS400_V1.meta['categories']
NAME_SCALE = 100.0  # CLIP's own, from cosines to logits
_RIDGE = 0.1


@TASK_UTILS.register_module()
class EmbedNames(Step):
    """The embeddings of the stage's ``name_model``, if it has one.

    Unless it names weights, it is the backbone's X-CLIP, and no video is encoded again. Any other
    encodes them itself. The ``embedding_map`` then estimates its embedding from the neck's
    features, so that labelling new videos needs the backbone alone.
    """

    reads = ('source_features', 'target_features')
    writes = ('names', 'vocabulary', 'source_embeddings', 'target_embeddings', 'embedding_map')
    settings = ('name_model',)
    adapts = True

    def check(self, stage: Stage) -> None:
        if not stage.settings.name_model:
            return
        matcher = _matcher(stage)
        try:
            find_weights(matcher.pretrained)
        except DownloadError as error:
            without = f'--cfg-options stages.{stage.name}.name_model=None'
            raise DownloadError(f'{error} To ignore the names, give {without}.') from error
        _vocabulary(stage, matcher)  # weights that don't fit fail here

    def warm_up(self, stage: Stage) -> None:
        if stage.settings.name_model:
            _names(stage, _matcher(stage))

    def inputs(self, stage: Stage) -> list[object]:
        weights = _identity(_matcher(stage)) if stage.settings.name_model else None
        return [*stage.whole_data(), weights]

    def run(self, stage: Stage) -> None:
        if not stage.settings.name_model:
            return
        matcher = _matcher(stage)
        names = _names(stage, matcher)
        stage.write('names', Features(np.array(stage.classes), names))
        stage.write('vocabulary', Features(np.array(KINETICS_ACTIONS), _vocabulary(stage, matcher)))

        width = names.shape[1]
        domains = dict(source=stage.domains.source.segments, target=stage.domains.target.segments)
        features = [read_features(stage, f'{name}_features') for name in domains]
        if (matcher.pretrained, matcher.architecture) == _backbone_weights(stage):
            weights, bias = _undoing_the_neck(stage, width)
            embeddings = [F.linear(rows, weights, bias) for rows in features]
        else:
            embed = _picture_embedder(stage, matcher, width)
            embeddings = [embed(segments, f'the {name}') for name, segments in domains.items()]
            weights, bias = ridge_fit(torch.cat(features), torch.cat(embeddings))
        embedding_map = LinearMap.of(weights, bias)
        stage.write('embedding_map', embedding_map)
        if not stage.domains.source.segments:  # the stage's own model is then the names alone
            by_names = embedding_map.followed_by(NAME_SCALE * torch.from_numpy(names))
            model_part(stage, 'cls_head', NeighbourHead).set_linear(*by_names)
        for (name, segments), rows in zip(domains.items(), embeddings, strict=True):
            stage.write(f'{name}_embeddings', Features(keys_of(segments), rows.numpy()))


def ridge_fit(inputs: Tensor, outputs: Tensor) -> tuple[Tensor, Tensor]:
    """The weights and bias of a linear estimate of the outputs."""
    centred = inputs - inputs.mean(0)
    scatter = centred.T @ centred + _RIDGE * torch.eye(inputs.shape[1])
    weights = torch.linalg.solve(scatter, centred.T @ outputs).T
    return weights, outputs.mean(0) - weights @ inputs.mean(0)


def _backbone_weights(stage: Stage) -> tuple[str | None, str | None]:
    backbone = stage.recognizer.backbone
    architecture = backbone.architecture if isinstance(backbone, FrozenFrames) else None
    return without_weights(stage.settings.model)[1], architecture


def _matcher(stage: Stage) -> NameMatcher:
    config = {key: value for key, value in (stage.settings.name_model or {}).items() if value}
    pretrained, architecture = _backbone_weights(stage)
    if config.keys() == {'type'} and pretrained and architecture in XCLIP_SHAPES:
        config |= dict(pretrained=pretrained, architecture=architecture)
    return MODELS.build(config)


def _identity(matcher: NameMatcher) -> list[object]:
    weights = with_weights_by_content(dict(pretrained=matcher.pretrained))
    return [type(matcher).__name__, matcher.architecture, weights, TEMPLATES]


def _names(stage: Stage, matcher: NameMatcher) -> np.ndarray:
    identity = _identity(matcher)
    described = ((name, stage.domains.descriptions.get(name, '')) for name in stage.classes)
    rows = [
        _cached(stage, [identity, texts], partial(matcher.embed_class, *texts))
        for texts in described
    ]
    return np.stack(rows)


def _vocabulary(stage: Stage, matcher: NameMatcher) -> np.ndarray:
    embed = partial(matcher.embed_texts, KINETICS_ACTIONS)
    return _cached(stage, [_identity(matcher), KINETICS_ACTIONS], embed)


def _cached(stage: Stage, identity: list[object], embed: Callable[[], Tensor]) -> np.ndarray:
    key = digest_of(identity)
    array = load_array(stage.model.store, key)
    if array is None:
        array = embed().numpy()
        save_array(stage.model.store, key, array)
    return array


def _undoing_the_neck(stage: Stage, width: int) -> tuple[Tensor, Tensor]:
    """The map from the neck's features back to the first encoder's unit embedding."""
    neck = model_part(stage, 'neck', CueBlendNeck)
    gain = len(model_part(stage, 'backbone', FrozenFrames).members()) ** 0.5
    weights = torch.eye(width, neck.out_channels) / neck.scale[:width, None].cpu()
    return gain * weights, gain * neck.centre[:width].cpu()


def _picture_embedder(
    stage: Stage, matcher: NameMatcher, width: int
) -> Callable[[Sequence[Segment], str], Tensor]:
    encoder, size = matcher.picture_encoder()
    settings = FeatureSettings(**stage.settings.feature_cache or {})
    view = cached_view(stage)
    store = stage.run.store(with_flow=False)
    cache = FeatureCache(settings, encoder.to(get_device()), store, ClipShape(size=size))

    def embed(segments: Sequence[Segment], what: str) -> Tensor:
        features = cache.features(segments, [view], f'{what} for the class names')
        means = np.array([by_view[view][:, :width].mean(0) for by_view in features], np.float32)
        return F.normalize(torch.from_numpy(means).reshape(-1, width), dim=1)

    return embed
