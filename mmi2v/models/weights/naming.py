"""Bridges the names and shapes that different libraries give the same weights."""

import re

import torch
from torch import Tensor

# mmaction's ResNets, with TSM's and the non-local wrappers, to torchvision's names.
_TO_TORCHVISION = (
    (r'\.(net|block)(?=\.)', ''),
    (r'downsample\.conv\.', 'downsample.0.'),
    (r'downsample\.bn\.', 'downsample.1.'),
    (r'conv(\d)\.conv\.', r'conv\1.'),
    (r'conv(\d)\.bn\.', r'bn\1.'),
)
# DINOv2 as `transformers` saves it, to timm's names.
_DINOV2_TO_TIMM = (
    (r'^embeddings\.position_embeddings', 'pos_embed'),
    (r'^embeddings\.patch_embeddings\.projection', 'patch_embed.proj'),
    (r'^embeddings\.', ''),
    (r'^encoder\.layer', 'blocks'),
    (r'attention\.output\.dense', 'attn.proj'),
    (r'attention\.attention', 'attn'),
    (r'layer_scale(\d)\.lambda1', r'ls\1.gamma'),
    (r'^layernorm', 'norm'),
)
_XCLIP_VIDEO_ENCODER = re.compile(r'(vision_model|visual_projection|mit)\.(?!.*position_ids)')


def common_name(name: str) -> str:
    return _rename(name, _TO_TORCHVISION)


def from_transformers(weights: dict[str, Tensor]) -> dict[str, Tensor]:
    """DINOv2's weights in timm's layout, or X-CLIP's video encoder. Others are unchanged."""
    if 'mit.position_embedding' in weights:
        return {
            name.replace('.encoder.layers.', '.layers.'): value
            for name, value in weights.items()
            if _XCLIP_VIDEO_ENCODER.match(name)
        }
    if 'encoder.layer.0.layer_scale1.lambda1' not in weights:
        return weights
    renamed = {_rename(name, _DINOV2_TO_TIMM): value for name, value in weights.items()}
    for name in [name for name in renamed if '.query.' in name]:
        parts = [renamed.pop(name.replace('query', part)) for part in ('query', 'key', 'value')]
        renamed[name.replace('query', 'qkv')] = torch.cat(parts)
    return renamed


def reshape_for(model: torch.nn.Module, name: str, value: Tensor, wanted: torch.Size) -> Tensor:
    """Inflate a 2-D kernel over time, or fit a ViT's positions to another frame size."""
    if value.ndim == 4 and len(wanted) == 5 and value.shape == wanted[:2] + wanted[3:]:
        return value[:, :, None].expand(wanted) / wanted[2]
    grid = getattr(getattr(model, 'patch_embed', None), 'grid_size', None)
    if name == 'pos_embed' and grid and value.shape[2:] == wanted[2:] and value.shape != wanted:
        from timm.layers import resample_abs_pos_embed

        prefix = wanted[1] - grid[0] * grid[1]
        return resample_abs_pos_embed(value, list(grid), num_prefix_tokens=prefix)
    return value


def _rename(name: str, rules: tuple[tuple[str, str], ...]) -> str:
    for pattern, replacement in rules:
        name = re.sub(pattern, replacement, name)
    return name
