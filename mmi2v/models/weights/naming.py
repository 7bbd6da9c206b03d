"""Bridges the names and shapes that different libraries give the same weights."""

import re

import torch
import torch.nn.functional as F
from mmaction.models.backbones import SwinTransformer3D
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
# CLIP as `transformers` saves it, to open_clip's names.
_CLIP_TO_OPEN_CLIP = (
    (r'^vision_model\.', 'visual.'),
    (r'^text_model\.', ''),
    (r'embeddings\.patch_embedding', 'conv1'),
    (r'embeddings\.position_embedding\.weight', 'positional_embedding'),
    (r'embeddings\.', ''),
    (r'encoder\.layers', 'transformer.resblocks'),
    (r'self_attn', 'attn'),
    (r'layer_norm(\d)', r'ln_\1'),
    (r'mlp\.fc1', 'mlp.c_fc'),
    (r'mlp\.fc2', 'mlp.c_proj'),
    (r'pre_layrnorm', 'ln_pre'),
    (r'post_layernorm', 'ln_post'),
    (r'final_layer_norm', 'ln_final'),
)


def common_name(name: str) -> str:
    return _rename(name, _TO_TORCHVISION)


def from_transformers(weights: dict[str, Tensor]) -> dict[str, Tensor]:
    """DINOv2 in timm's layout, CLIP in open_clip's, or X-CLIP's video encoder."""
    if 'mit.position_embedding' in weights:
        return {
            name.replace('.encoder.layers.', '.layers.'): value
            for name, value in weights.items()
            if _XCLIP_VIDEO_ENCODER.match(name)
        }
    if {'visual_projection.weight', 'text_projection.weight'} <= weights.keys():
        return _as_open_clip(weights)
    if 'encoder.layer.0.layer_scale1.lambda1' not in weights:
        return weights
    renamed = {_rename(name, _DINOV2_TO_TIMM): value for name, value in weights.items()}
    for name in [name for name in renamed if '.query.' in name]:
        parts = [renamed.pop(name.replace('query', part)) for part in ('query', 'key', 'value')]
        renamed[name.replace('query', 'qkv')] = torch.cat(parts)
    return renamed


def inflate_swin(model: SwinTransformer3D, weights: dict[str, Tensor]) -> dict[str, Tensor]:
    """The image Swin's last norm and position biases, as Video Swin has them."""
    frames, height, width = (2 * side - 1 for side in model.window_size)
    inflated = {}
    for name, value in weights.items():
        if name.endswith('relative_position_bias_table'):
            side = round(len(value) ** 0.5)
            square = value.T.unflatten(1, (side, side))[None]  # (1, heads, side, side)
            fitted = F.interpolate(square, (height, width), mode='bicubic')[0].flatten(1).T
            value = fitted.repeat(frames, 1)
        inflated[re.sub(r'^norm\.', f'norm{model.num_layers - 1}.', name)] = value
    return {name: value for name, value in inflated.items() if 'position_index' not in name}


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


def _as_open_clip(weights: dict[str, Tensor]) -> dict[str, Tensor]:
    renamed = {
        _rename(name, _CLIP_TO_OPEN_CLIP): value
        for name, value in weights.items()
        if not name.endswith('position_ids')
    }
    renamed['visual.proj'] = renamed.pop('visual_projection.weight').T
    renamed['text_projection'] = renamed.pop('text_projection.weight').T
    for name in [name for name in renamed if '.q_proj.' in name]:
        parts = [renamed.pop(name.replace('q_proj', f'{part}_proj')) for part in 'qkv']
        renamed[name.replace('q_proj.', 'in_proj_')] = torch.cat(parts)
    return renamed


def _rename(name: str, rules: tuple[tuple[str, str], ...]) -> str:
    for pattern, replacement in rules:
        name = re.sub(pattern, replacement, name)
    return name
