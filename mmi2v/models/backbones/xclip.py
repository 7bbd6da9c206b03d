"""The video encoder of X-CLIP (Ni et al., ECCV 2022): CLIP's ViT, trained further on Kinetics."""

from typing import NamedTuple

import torch
import torch.nn.functional as F
from mmaction.registry import MODELS
from torch import Tensor, nn

from ...errors import require_choice
from ..weights import load_backbone
from .clip_layers import Block, SelfAttention

MEAN = (0.485, 0.456, 0.406)
STD = (0.229, 0.224, 0.225)
_TRAINED_FRAMES = 8
_TRAINED_SIZE = 224


class XCLIPShape(NamedTuple):
    """The sizes of an X-CLIP model. The text encoder is as wide as the ``embedding``."""

    patch: int
    width: int
    layers: int
    embedding: int
    text_layers: int


XCLIP_SHAPES = {
    'xclip-base-patch32': XCLIPShape(32, 768, 12, 512, 12),
    'xclip-base-patch16': XCLIPShape(16, 768, 12, 512, 12),
    'xclip-large-patch14': XCLIPShape(14, 1024, 24, 768, 12),
    'xclip-test': XCLIPShape(16, 64, 2, 64, 1),  # has no published weights
}


@MODELS.register_module()
class XCLIP(nn.Module):
    """A trainable backbone for ``Recognizer3D``, which reads X-CLIP's published weights.

    Unlike the model in ``transformers``, it takes any number and size of frames, and a photo
    costs one frame. The mean of its output over time is X-CLIP's video embedding::

        backbone=dict(type='XCLIP', pretrained='microsoft/xclip-base-patch32'),
        cls_head=dict(type='I3DHead', in_channels=512),

    Args:
        pretrained: The weights that ``init_weights`` reads.
        architecture: One of ``XCLIP_SHAPES``.
        frozen_layers: How many of the first layers are not trained. Any above 0 also freezes the
            patch embedding.
    """

    def __init__(
        self,
        pretrained: str | None = None,
        architecture: str = 'xclip-base-patch32',
        frozen_layers: int = 0,
    ) -> None:
        super().__init__()
        require_choice("X-CLIP's architecture", architecture, XCLIP_SHAPES)
        shape = XCLIP_SHAPES[architecture]
        self.pretrained = pretrained
        self.out_channels = shape.embedding
        self.vision_model = _FrameEncoder(shape)
        self.visual_projection = nn.Linear(shape.width, shape.embedding, bias=False)
        self.mit = _FrameIntegrator(shape.embedding)
        if frozen_layers:
            self.vision_model.freeze(frozen_layers)

    def init_weights(self) -> None:
        if self.pretrained:
            load_backbone(self, self.pretrained)

    def embed_frames(self, frames: Tensor) -> Tensor:
        """Normalised ``(N, T, 3, H, W)`` to ``(N, T, out_channels)``, in the texts' space."""
        return self.visual_projection(self.vision_model(frames))

    def forward(self, clips: Tensor) -> Tensor:
        """Normalised ``(N, 3, T, H, W)`` to ``(N, out_channels, T, 1, 1)``."""
        frames = self.embed_frames(clips.transpose(1, 2))
        return self.mit(frames).transpose(1, 2)[..., None, None]


class _PatchEmbedding(nn.Module):
    """``(N, 3, H, W)`` to a class token and one token a patch."""

    def __init__(self, shape: XCLIPShape) -> None:
        super().__init__()
        self.side = _TRAINED_SIZE // shape.patch
        self.class_embedding = nn.Parameter(0.02 * torch.randn(shape.width))
        self.patch_embedding = nn.Conv2d(3, shape.width, shape.patch, shape.patch, bias=False)
        self.position_embedding = nn.Embedding(1 + self.side**2, shape.width)

    def forward(self, frames: Tensor) -> Tensor:
        patches = self.patch_embedding(frames)
        positions = self.position_embedding.weight
        grid = positions[1:].T.unflatten(1, (self.side, self.side))[None]
        if grid.shape[2:] != patches.shape[2:]:
            grid = F.interpolate(grid, patches.shape[2:], mode='bicubic')
        class_token = (self.class_embedding + positions[0]).expand(frames.shape[0], 1, -1)
        return torch.cat([class_token, (patches + grid).flatten(2).transpose(1, 2)], 1)


class _CrossFrameBlock(Block):
    """A block in which each frame also attends to a message from the clip's other frames."""

    def __init__(self, width: int) -> None:
        super().__init__(width)
        self.message_fc = nn.Linear(width, width)
        self.message_ln = nn.LayerNorm(width)
        self.message_attn = SelfAttention(width)

    def with_message(self, tokens: Tensor, frames: int) -> Tensor:
        """``(N * frames, L, width)`` to the same with one more token."""
        messages = self.message_fc(tokens[:, 0]).unflatten(0, (-1, frames))
        messages = messages + self.message_attn(self.message_ln(messages))
        return torch.cat([tokens, messages.flatten(0, 1)[:, None]], 1)


class _FrameEncoder(nn.Module):
    """``(N, T, 3, H, W)`` to each frame's class token, ``(N, T, width)``."""

    def __init__(self, shape: XCLIPShape) -> None:
        super().__init__()
        self.embeddings = _PatchEmbedding(shape)
        self.pre_layernorm = nn.LayerNorm(shape.width)
        self.layers = nn.ModuleList(_CrossFrameBlock(shape.width) for _ in range(shape.layers))
        self.post_layernorm = nn.LayerNorm(shape.width)

    def freeze(self, layers: int) -> None:
        for part in (self.embeddings, self.pre_layernorm, self.layers[:layers]):
            part.requires_grad_(False)

    def forward(self, clips: Tensor) -> Tensor:
        frames = clips.shape[1]
        tokens = self.pre_layernorm(self.embeddings(clips.flatten(0, 1)))
        for layer in self.layers:
            assert isinstance(layer, _CrossFrameBlock)
            # Nothing reads the last layer's patches.
            outputs = 1 if layer is self.layers[-1] else tokens.shape[1]
            tokens = layer(layer.with_message(tokens, frames), outputs)
        return self.post_layernorm(tokens[:, 0]).unflatten(0, (-1, frames))


class _FrameIntegrator(nn.Module):
    """One block over time, which sees the order of ``(N, T, width)`` frames."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.position_embedding = nn.Parameter(0.02 * torch.randn(1, _TRAINED_FRAMES, width))
        self.layers = nn.ModuleList([Block(width)])

    def forward(self, frames: Tensor) -> Tensor:
        positions: Tensor = self.position_embedding
        is_photo = frames.shape[1] == 1
        if not is_photo and frames.shape[1] != _TRAINED_FRAMES:
            positions = F.interpolate(positions.mT, frames.shape[1], mode='linear').mT
        steps = frames + self.layers[0](frames + positions)  # a photo fills every position
        return steps.mean(1, keepdim=True) if is_photo else steps
