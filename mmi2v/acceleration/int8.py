"""Linear layers in 8-bit integers, which CPUs multiply two to four times as fast as floats."""

import copy
from functools import reduce

import torch
from torch import Tensor, nn

_LARGEST_WEIGHT = 127
_ONNX_FLOAT = 1
_GROUP = 32
_HADAMARD = reduce(torch.kron, [torch.tensor([[1.0, 1.0], [1.0, -1.0]])] * 5)


def with_int8_layers(model: nn.Module) -> nn.Module:
    """A copy on the CPU, for tracing to ONNX, whose ``nn.Linear`` layers multiply integers."""
    layers = (layer for layer in model.modules() if isinstance(layer, nn.Linear))
    return copy.deepcopy(model, {id(layer): Int8Linear(layer) for layer in layers}).cpu()


class Int8Linear(nn.Module):
    """A linear layer that rounds its weights, and then each input, to bytes.

    A few channels of a ViT are far larger than the rest, and would leave those no precision. So
    inputs and weights are first turned by the same rotation, which spreads each channel over its
    group and doesn't change their product (Ashkboos et al., QuaRot, 2024).
    """

    rotation: Tensor
    weight: Tensor
    scale: Tensor
    bias: Tensor

    def __init__(self, layer: nn.Linear) -> None:
        super().__init__()
        self.register_buffer('rotation', _HADAMARD)
        # In doubles these sums are exact, so every machine rounds the weights alike.
        exact = layer.weight.detach().cpu().double()
        weight = _rotated(exact, _HADAMARD.double()).float() / _GROUP
        # Without VNNI, a CPU adds each pair of products in 16 bits, so pairs must fit a byte too.
        pairs = weight[:, 0::2] + weight[:, 1::2]
        largest = torch.maximum(weight.abs().amax(1), pairs.abs().amax(1))
        scale = largest.clamp_min(1e-12) / _LARGEST_WEIGHT
        rounded = (weight / scale[:, None]).round_().to(torch.int8)
        bias = torch.zeros_like(scale) if layer.bias is None else layer.bias.detach().cpu()
        self.register_buffer('weight', rounded.T.contiguous())
        self.register_buffer('scale', scale)
        self.register_buffer('bias', bias)

    def forward(self, tokens: Tensor) -> Tensor:
        rotated = _rotated(tokens, self.rotation)
        return _IntegerProduct.apply(rotated, self.weight, self.scale) + self.bias


def _rotated(rows: Tensor, rotation: Tensor) -> Tensor:
    return (rows.reshape(-1, _GROUP) @ rotation).reshape_as(rows)


class _IntegerProduct(torch.autograd.Function):
    """``tokens @ weight * scale``. In the graph, the tokens are first rounded to bytes."""

    @staticmethod
    def forward(_: object, tokens: Tensor, weight: Tensor, scale: Tensor) -> Tensor:
        return tokens @ weight.float() * scale

    @staticmethod
    def symbolic(
        graph: torch.Graph, tokens: torch.Value, weight: torch.Value, scale: torch.Value
    ) -> torch.Value:
        op = graph.op  # type: ignore[attr-defined]
        rounded, step, zero = op('DynamicQuantizeLinear', tokens, outputs=3)
        product = op('MatMulInteger', rounded, weight, zero)
        return op('Mul', op('Cast', product, to_i=_ONNX_FLOAT), op('Mul', step, scale))
