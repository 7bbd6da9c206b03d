from collections.abc import Callable, Sequence
from functools import cached_property
from typing import TYPE_CHECKING

import torch
import torch.nn.functional as F
from mmaction.registry import MODELS
from torch import Tensor, nn

from ...acceleration.linear import fast_linear_layers
from ..backbones.frozen_frames import FrozenFrames
from ..backbones.xclip import XCLIP_SHAPES
from .open_clip_model import OpenCLIPModel
from .prompts import prompts_for
from .xclip_text import XCLIPText

if TYPE_CHECKING:
    from open_clip.tokenizer import SimpleTokenizer

DEFAULT_WEIGHTS = 'microsoft/xclip-base-patch32'
_DESCRIPTION_WEIGHT = 2
_TEXTS_AT_ONCE = 64


@MODELS.register_module()
class NameMatcher:
    """An X-CLIP or ``open_clip`` model. Its encoders are only loaded when they are first used.

    Args:
        pretrained: The weights of the whole model.
        architecture: One of ``XCLIP_SHAPES``, or open_clip's name for the model. Unless the
            weights' name tells it, it is CLIP ViT-B/32.
    """

    def __init__(self, pretrained: str = DEFAULT_WEIGHTS, architecture: str | None = None) -> None:
        self.pretrained = pretrained
        told = pretrained.removeprefix('microsoft/')
        self.architecture = architecture or (told if told in XCLIP_SHAPES else 'ViT-B-32-quickgelu')

    def picture_encoder(self) -> tuple[nn.Module, int | tuple[int, int]]:
        """An encoder whose features start with the embedding, and the size of its frames."""
        if self.architecture not in XCLIP_SHAPES:
            return self._open_clip, self._open_clip.size
        encoder = FrozenFrames(self.pretrained, self.architecture)
        encoder.init_weights()
        return encoder, 224

    @torch.no_grad()
    def embed_texts(self, texts: Sequence[str]) -> Tensor:
        """``(N, D)`` of unit length."""
        starts = range(0, len(texts), _TEXTS_AT_ONCE)
        encode = self._text_encoder
        with fast_linear_layers():
            parts = [encode(list(texts[start : start + _TEXTS_AT_ONCE])) for start in starts]
        return F.normalize(torch.cat(parts), dim=1)

    def embed_class(self, name: str, description: str = '') -> Tensor:
        """``(D,)`` of unit length."""
        direction = self.embed_texts(prompts_for(name, self._dictionary)).mean(0)
        if description:
            direction += _DESCRIPTION_WEIGHT * self.embed_texts([description])[0]
        return F.normalize(direction, dim=0)

    @cached_property
    def _text_encoder(self) -> Callable[[list[str]], Tensor]:
        if self.architecture not in XCLIP_SHAPES:
            return self._open_clip.embed_texts
        model = XCLIPText(self.architecture)
        model.load_pretrained(self.pretrained)
        return lambda texts: model(self._clip_tokenizer(texts))

    @cached_property
    def _open_clip(self) -> OpenCLIPModel:
        model = OpenCLIPModel(self.architecture)
        model.load_pretrained(self.pretrained)
        return model

    @cached_property
    def _clip_tokenizer(self) -> SimpleTokenizer:
        from open_clip.tokenizer import SimpleTokenizer  # slow to import

        return SimpleTokenizer()

    @cached_property
    def _dictionary(self) -> set[str]:
        """The English words that are common enough to be one token."""
        tokens = self._clip_tokenizer.encoder
        return {token.removesuffix('</w>') for token in tokens if token.endswith('</w>')}
