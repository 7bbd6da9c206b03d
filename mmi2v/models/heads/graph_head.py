"""The temporal graph of CoMix (Sahoo et al., NeurIPS 2021)."""

import torch
from mmaction.models.heads import BaseHead
from mmaction.registry import MODELS
from torch import Tensor, nn

from ..layers import pool_space


@MODELS.register_module()
class GraphHead(BaseHead):
    """Three graph convolutions over a video's moments, whose logits are averaged.

    It takes any number of moments, so it can also see a video at a lower rate.
    """

    def __init__(
        self,
        num_classes: int,
        in_channels: int,
        hidden: int = 256,
        dropout_ratio: float = 0.1,
        **kwargs: object,
    ) -> None:
        super().__init__(num_classes, in_channels, **kwargs)
        self.layers = nn.Sequential(
            _GraphConvolution(in_channels, hidden),
            nn.ReLU(),
            nn.Dropout(dropout_ratio),
            _GraphConvolution(hidden, hidden),
            nn.ReLU(),
            nn.Dropout(dropout_ratio),
            _GraphConvolution(hidden, num_classes),
        )

    def forward(self, x: Tensor, **kwargs: object) -> Tensor:
        """``(N, D, T, H, W)`` to ``(N, C)``."""
        return self.layers(pool_space(x)).mean(1)


class _GraphConvolution(nn.Module):
    """A layer on a full graph, whose edges are learned similarities between the nodes."""

    def __init__(self, in_channels: int, channels: int) -> None:
        super().__init__()
        self.receiver = nn.Linear(in_channels, in_channels, bias=False)
        self.sender = nn.Linear(in_channels, in_channels, bias=False)
        self.message = nn.Linear(in_channels, channels, bias=False)
        self.bias = nn.Parameter(torch.zeros(channels))

    def forward(self, nodes: Tensor) -> Tensor:
        similarities = self.receiver(nodes) @ self.sender(nodes).transpose(1, 2)  # (N, T, T)
        edges = similarities.softmax(1)  # each node shares its message out among the receivers
        return edges @ self.message(nodes) + self.bias
