"""Turns mmi2v's own small models into ONNX as part of a run."""

import io
import warnings
from collections.abc import Mapping, Sequence

import torch
from torch import Tensor, nn

_OPSET = 17


def traced(
    model: nn.Module, inputs: Mapping[str, Tensor], outputs: Sequence[str], any_length: bool = False
) -> bytes:
    """The graph of a model that takes the same path for every input.

    torch's newer exporter is safe for any model, but takes ten times as long as this one.

    Args:
        any_length: The first axis of the inputs and outputs may differ from the examples'.
    """
    content = io.BytesIO()
    with torch.no_grad(), warnings.catch_warnings():
        warnings.simplefilter('ignore')
        torch.onnx.export(
            model.eval(),
            tuple(inputs.values()),
            content,  # type: ignore[arg-type]
            input_names=list(inputs),
            output_names=outputs,
            dynamic_axes={name: [0] for name in (*inputs, *outputs) if any_length},
            opset_version=_OPSET,
            do_constant_folding=False,
            dynamo=False,
        )
    return content.getvalue()
