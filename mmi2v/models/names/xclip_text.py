import torch
from torch import Tensor, nn

from ..backbones.clip_layers import Block
from ..backbones.xclip import XCLIP_SHAPES
from ..weights import load_exactly
from ..weights.sources import read_weights

_VOCABULARY_SIZE = 49408
_LONGEST_TEXT = 77


class XCLIPText(nn.Module):
    """The text encoder of X-CLIP, without the prompts that it draws from each video."""

    def __init__(self, architecture: str) -> None:
        super().__init__()
        shape = XCLIP_SHAPES[architecture]
        width = shape.embedding
        self.token_embedding = nn.Embedding(_VOCABULARY_SIZE, width)
        self.position_embedding = nn.Embedding(_LONGEST_TEXT, width)
        self.layers = nn.Sequential(*(Block(width, causal=True) for _ in range(shape.text_layers)))
        self.final_layer_norm = nn.LayerNorm(width)
        self.text_projection = nn.Linear(width, width, bias=False)

    def load_pretrained(self, source: str) -> None:
        """From the weights of a whole X-CLIP, as ``transformers`` saves them."""
        weights = {
            name.removeprefix('text_model.')
            .removeprefix('embeddings.')
            .removeprefix('encoder.'): value
            for name, value in read_weights(source).items()
            if name.startswith('text_') and not name.endswith('position_ids')
        }
        load_exactly(self, weights, source)

    def forward(self, tokens: Tensor) -> Tensor:
        """CLIP's padded ``(N, 77)`` tokens to ``(N, D)``."""
        ends = tokens.argmax(1)  # the end of a text is the highest token
        length = int(ends.max()) + 1
        words = self.token_embedding(tokens[:, :length]) + self.position_embedding.weight[:length]
        summaries = self.layers(words)[torch.arange(len(tokens)), ends]
        return self.text_projection(self.final_layer_norm(summaries))
