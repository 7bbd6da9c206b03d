"""Registers the clip transforms, and adds those that need mmaction2."""

from mmaction.registry import TRANSFORMS

from ...clips import CLIP_TRANSFORMS
from .choice import OneOfViews
from .packing import PackStreams

for _transform in CLIP_TRANSFORMS.values():
    TRANSFORMS.register_module(module=_transform)

__all__ = ['OneOfViews', 'PackStreams']
