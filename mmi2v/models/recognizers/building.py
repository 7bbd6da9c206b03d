"""Builds a stock recognizer for a run's classes, with its pretrained weights."""

import copy
import itertools
import warnings
from typing import Protocol, runtime_checkable

import torch
from mmaction.models.recognizers import BaseRecognizer
from mmaction.registry import MODELS
from mmengine.registry import init_default_scope

from ...errors import InputError
from ...signatures import constructor_arguments
from ...upstream.logs import mmengine_silenced
from ...upstream.recomputation import allow_several_passes
from ..backbones.encoder import CompletesConfig, Encoder, LoadsWeights
from ..weights import load_backbone, load_recognizer


@runtime_checkable
class _HasSourceOnlyForm(Protocol):
    """A head with parts that only adapting trains."""

    @staticmethod
    def for_source_only(config: dict) -> dict: ...


def complete_model(model: dict, classes: int, size: tuple[int, int]) -> dict:
    """The config with what follows from the data: the number of classes and, for an encoder that
    knows its width, the frames' ``size`` and the widths of the parts after it."""
    init_default_scope('mmaction')
    model = copy.deepcopy(dict(model))
    for part in ('backbone', 'cls_head'):
        if not model.get(part):
            raise InputError(f'The model needs a {part}.')
    model['cls_head']['num_classes'] = classes
    kind = registered_class(model['backbone'])
    if kind and issubclass(kind, CompletesConfig):
        model['backbone'] = kind.complete_config(model['backbone'], size)
    if kind and issubclass(kind, Encoder):
        parts = [model[name] for name in ('backbone', 'neck', 'cls_head') if model.get(name)]
        for part, following in itertools.pairwise(parts):
            with torch.device('meta'):
                width = getattr(MODELS.build(part), 'out_channels', None)
            following.update(dict(in_channels=width) if width else {})
    return model


def source_only_model(model: dict) -> dict:
    head = registered_class(model['cls_head'])
    if head and issubclass(head, _HasSourceOnlyForm):
        return model | dict(cls_head=head.for_source_only(model['cls_head']))
    return model


def without_weights(model: dict) -> tuple[dict, str | None]:
    """A config that builds without reading weights, and the weights that it named."""
    model = copy.deepcopy(dict(model))
    return model, _take_weights(model['backbone'])


def build_uninitialised(model: dict) -> tuple[BaseRecognizer, str | None]:
    """A recognizer, and the backbone's weights for :func:`initialise`."""
    if (model.get('data_preprocessor') or {}).get('blending'):
        raise InputError('data_preprocessor.blending mixes labels, which target clips lack.')
    if (model.get('neck') or {}).get('aux_head_cfg'):
        raise InputError(
            "The neck's auxiliary head needs labels, which target clips lack. Set "
            'model.neck.aux_head_cfg=None.'
        )
    model, weights = without_weights(model)
    recognizer = MODELS.build(model)
    allow_several_passes(recognizer)
    return recognizer, weights


def initialise(recognizer: BaseRecognizer, weights: str | None) -> None:
    with mmengine_silenced(), warnings.catch_warnings():
        warnings.filterwarnings('ignore', 'We do not initialize weights')
        recognizer.init_weights()
    if weights and isinstance(recognizer.backbone, LoadsWeights):
        recognizer.backbone.load_pretrained(weights)
    elif weights:
        load_backbone(recognizer.backbone, weights)


def build_recognizer(
    model: dict,
    classes: int,
    size: tuple[int, int],
    load_from: str | None = None,
    pretrained: bool = True,
) -> BaseRecognizer:
    """``load_from`` replaces the backbone's weights. Without ``pretrained``, nothing is read."""
    model = complete_model(model, classes, size)
    if not pretrained and model['backbone'].get('pretrained') is True:
        model['backbone']['pretrained'] = False  # timm's and torchvision's own download
    recognizer, weights = build_uninitialised(model)
    if pretrained:
        initialise(recognizer, None if load_from else weights)
    if pretrained and load_from:
        load_recognizer(recognizer, load_from)
    return recognizer


def registered_class(config: dict) -> type | None:
    """The class that a model's config names, unless it is another library's."""
    kind = config.get('type')
    if isinstance(kind, str):
        kind = None if '.' in kind else MODELS.get(kind)
    return kind if isinstance(kind, type) else None


def _take_weights(backbone: dict) -> str | None:
    """Stock backbones only warn when weights don't fit, so theirs are loaded here instead."""
    weights = None
    kind = registered_class(backbone)
    arguments = constructor_arguments(kind) if kind else ()
    if isinstance(backbone.get('pretrained'), str):
        weights = backbone.pop('pretrained')
        if 'pretrained' in arguments:
            backbone['pretrained'] = None  # CSN's has no default
    if isinstance(init := backbone.get('init_cfg'), dict) and init.get('type') == 'Pretrained':
        weights = backbone.pop('init_cfg')['checkpoint']
    for name, part in backbone.items():
        if isinstance(part, dict) and part.get('pretrained'):
            raise InputError(f'Give weights for the whole backbone, not for backbone.{name}.')
    if 'pretrained2d' in arguments:
        backbone['pretrained2d'] = False  # TSM would look for a file even with none named
    return weights
