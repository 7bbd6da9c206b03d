"""The transformer layers of CLIP models, under the names that their published weights use."""

import torch.nn.functional as F
from torch import Tensor, nn

HEAD_WIDTH = 64
_GELU_SLOPE = 1.702  # CLIP was trained with x * sigmoid(1.702 x) in place of GELU


class SelfAttention(nn.Module):
    """Multi-head attention among ``(N, L, width)`` tokens."""

    def __init__(self, width: int, causal: bool = False) -> None:
        super().__init__()
        self.causal = causal
        self.q_proj = nn.Linear(width, width)
        self.k_proj = nn.Linear(width, width)
        self.v_proj = nn.Linear(width, width)
        self.out_proj = nn.Linear(width, width)

    def forward(self, tokens: Tensor, outputs: int | None = None) -> Tensor:
        """The result for the first ``outputs`` tokens, or for all."""
        query = _split_heads(self.q_proj(tokens[:, :outputs]))
        key = _split_heads(self.k_proj(tokens))
        value = _split_heads(self.v_proj(tokens))
        mixed = F.scaled_dot_product_attention(query, key, value, is_causal=self.causal)
        return self.out_proj(mixed.transpose(1, 2).flatten(2))


class FeedForward(nn.Module):
    """Two linear layers, four times as wide in the middle."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.fc1 = nn.Linear(width, 4 * width)
        self.fc2 = nn.Linear(4 * width, width)

    def forward(self, tokens: Tensor) -> Tensor:
        wide = self.fc1(tokens)
        return self.fc2(wide * (_GELU_SLOPE * wide).sigmoid())


class Block(nn.Module):
    """Attention, then a feed-forward layer, each normalised first and added to its input."""

    def __init__(self, width: int, causal: bool = False) -> None:
        super().__init__()
        self.layer_norm1 = nn.LayerNorm(width)
        self.self_attn = SelfAttention(width, causal)
        self.layer_norm2 = nn.LayerNorm(width)
        self.mlp = FeedForward(width)

    def forward(self, tokens: Tensor, outputs: int | None = None) -> Tensor:
        """The result for the first ``outputs`` tokens, or for all."""
        tokens = tokens[:, :outputs] + self.self_attn(self.layer_norm1(tokens), outputs)
        return tokens + self.mlp(self.layer_norm2(tokens))


def _split_heads(tokens: Tensor) -> Tensor:
    return tokens.unflatten(2, (-1, HEAD_WIDTH)).transpose(1, 2)
