"""Scores pictures by the names of the classes, with a frozen image-text model."""

import logging
import re
from collections.abc import Sequence
from typing import Any

import torch
import torch.nn.functional as F
from mmaction.registry import MODELS
from torch import Tensor, nn

from ..acceleration.linear import fast_linear_layers
from ..errors import require_choice
from .weights import load_backbone

DEFAULT_WEIGHTS = 'hf://timm/vit_base_patch32_clip_224.openai/open_clip_model.safetensors'
_PROMPTS = ('a photo of {}.', 'a video of a person doing {}.', '{}')


@MODELS.register_module()
class NameMatcher(nn.Module):
    """A CLIP model. Its ``encode`` is as ``FrozenFrames``', so the feature cache can hold it.

    Args:
        pretrained: Weights in open_clip's format, for ``init_weights``.
        architecture: open_clip's name for the model.
    """

    mean: Tensor
    std: Tensor

    def __init__(
        self, pretrained: str = DEFAULT_WEIGHTS, architecture: str = 'ViT-B-32-quickgelu'
    ) -> None:
        import open_clip  # slow to import

        super().__init__()
        require_choice("name_model's architecture", architecture, open_clip.list_models())
        self.pretrained, self.tokenizer = pretrained, open_clip.get_tokenizer(architecture)
        logging.getLogger('open_clip').setLevel(logging.ERROR)  # it warns of random weights
        self.model: Any = open_clip.create_model(architecture, pretrained_text=False)
        inputs = open_clip.get_model_preprocess_cfg(self.model)
        self.size = inputs['size']
        for statistic in ('mean', 'std'):
            self.register_buffer(statistic, 255 * torch.tensor(inputs[statistic]).view(3, 1, 1))
        self.requires_grad_(False).eval()

    def init_weights(self) -> None:
        load_backbone(self.model, self.pretrained)

    def encode(self, pixels: Tensor) -> Tensor:
        """``(N, 3, 2T, H, W)`` from 0 to 255, to unit ``(N, T, D)`` of every other frame."""
        frames = pixels[:, :, ::2].float().transpose(1, 2).flatten(0, 1)
        with fast_linear_layers():
            features = self.model.encode_image((frames - self.mean) / self.std, normalize=True)
        return features.unflatten(0, (len(pixels), -1))

    def classifier(self, classes: Sequence[str]) -> Tensor:
        """``(C, D)`` weights, which turn a unit vector of ``encode`` into logits."""
        directions = []
        for name in classes:
            tokens = self.tokenizer([prompt.format(as_words(name)) for prompt in _PROMPTS])
            with fast_linear_layers():
                prompts = self.model.encode_text(tokens.to(self.mean.device), normalize=True)
            directions.append(F.normalize(prompts.mean(0), dim=0))
        return (self.model.logit_scale.exp() * torch.stack(directions)).cpu()


def as_words(name: str) -> str:
    """``ApplyEyeMakeup`` and ``03_apply-eye_makeup`` to ``apply eye makeup``."""
    unnumbered = re.sub(r'^\d+[._-]+(?=\D)', '', name)
    return ' '.join(re.sub(r'(?<=[a-z])(?=[A-Z])|[_-]', ' ', unnumbered).lower().split())
