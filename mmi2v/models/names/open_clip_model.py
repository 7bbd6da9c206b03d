import logging

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from ...acceleration.linear import fast_linear_layers
from ...errors import require_choice
from ..weights import load_backbone


class OpenCLIPModel(nn.Module):
    """An image-text model of ``open_clip``. It encodes clips as ``FrozenFrames`` does."""

    mean: Tensor
    std: Tensor

    def __init__(self, architecture: str) -> None:
        import open_clip  # slow to import

        super().__init__()
        require_choice("name_model's architecture", architecture, open_clip.list_models())
        logging.getLogger('open_clip').setLevel(logging.ERROR)  # it warns of random weights
        self.model = open_clip.create_model(architecture, pretrained_text=False)
        self.tokenizer = open_clip.get_tokenizer(architecture)
        inputs = open_clip.get_model_preprocess_cfg(self.model)
        self.size = inputs['size']
        for statistic in ('mean', 'std'):
            self.register_buffer(statistic, 255 * torch.tensor(inputs[statistic]).view(3, 1, 1))
        self.requires_grad_(False).eval()

    def load_pretrained(self, source: str) -> None:
        load_backbone(self.model, source)

    def encode(self, pixels: Tensor) -> Tensor:
        """``(N, 3, 2T, H, W)`` from 0 to 255, to unit ``(N, T, D)`` of every other frame."""
        frames = pixels[:, :, ::2].float().transpose(1, 2).flatten(0, 1)
        with fast_linear_layers():
            features = self.model.encode_image((frames - self.mean) / self.std)
        return F.normalize(features, dim=1).unflatten(0, (len(pixels), -1))

    def embed_texts(self, texts: list[str]) -> Tensor:
        return self.model.encode_text(self.tokenizer(texts).to(self.mean.device)).cpu()
