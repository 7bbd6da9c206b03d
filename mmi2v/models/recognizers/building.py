"""Builds a stock recognizer for a run's classes, with its pretrained weights."""

import copy
import inspect
import itertools
import warnings

import torch
from mmaction.registry import MODELS
from mmengine.registry import init_default_scope
from torch import nn

from ...errors import InputError
from ...upstream.logs import mmengine_silenced
from ...upstream.recomputation import allow_several_passes
from ..backbones.frozen_frames import FrozenFrames, architecture_of
from ..weights import load_backbone, load_recognizer


def complete_model(model: dict, classes: int, size: tuple[int, int]) -> tuple[dict, str | None]:
    """A config that builds without reading weights, and the weights that it named.

    The number of classes comes from the data. ``FrozenFrames`` gets the frames' ``size``, and
    sets the widths of the parts after it.
    """
    init_default_scope('mmaction')
    model = copy.deepcopy(dict(model))
    for part in ('backbone', 'cls_head'):
        if not model.get(part):
            raise InputError(f'The model needs a {part}.')
    if (model.get('data_preprocessor') or {}).get('blending'):
        raise InputError('data_preprocessor.blending mixes labels, which target clips lack.')
    backbone = model['backbone']
    weights = _take_weights(backbone)
    model['cls_head']['num_classes'] = classes
    if backbone.get('type') == FrozenFrames.__name__:
        backbone['architecture'] = backbone.get('architecture') or architecture_of(weights)
        backbone['size'] = size
        parts = [model[name] for name in ('backbone', 'neck', 'cls_head') if model.get(name)]
        for part, following in itertools.pairwise(parts):
            with torch.device('meta'):
                following['in_channels'] = MODELS.build(part).out_channels
    return model, weights


def build_recognizer(
    model: dict,
    classes: int,
    size: tuple[int, int],
    load_from: str | None = None,
    pretrained: bool = True,
) -> nn.Module:
    """``load_from`` replaces the backbone's weights. Without ``pretrained``, nothing is read."""
    model, weights = complete_model(model, classes, size)
    if not pretrained and model['backbone'].get('pretrained') is True:
        model['backbone']['pretrained'] = False  # timm's and torchvision's own download
    recognizer = MODELS.build(model)
    allow_several_passes(recognizer)
    if not pretrained:
        return recognizer
    with mmengine_silenced(), warnings.catch_warnings():
        warnings.filterwarnings('ignore', 'We do not initialize weights')
        recognizer.init_weights()
    if load_from:
        load_recognizer(recognizer, load_from)
    elif weights and isinstance(recognizer.backbone, FrozenFrames):
        recognizer.backbone.load_pretrained(weights)
    elif weights:
        load_backbone(recognizer.backbone, weights)
    return recognizer


def _take_weights(backbone: dict) -> str | None:
    """Stock backbones only warn when weights don't fit, so theirs are loaded here instead."""
    weights = None
    if isinstance(backbone.get('pretrained'), str):
        weights = backbone.pop('pretrained')
    if isinstance(init := backbone.get('init_cfg'), dict) and init.get('type') == 'Pretrained':
        weights = backbone.pop('init_cfg')['checkpoint']
    for name, part in backbone.items():
        if isinstance(part, dict) and part.get('pretrained'):
            raise InputError(f'Give weights for the whole backbone, not for backbone.{name}.')
    kind = backbone.get('type')
    known = MODELS.get(kind) if isinstance(kind, str) and '.' not in kind else None
    if known and 'pretrained2d' in inspect.signature(known.__init__).parameters:
        backbone['pretrained2d'] = False  # TSM would look for a file even with none named
    return weights
