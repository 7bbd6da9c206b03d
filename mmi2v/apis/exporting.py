import os
from pathlib import Path

from ..errors import require_choice
from .predicting import open_run

EXPORT_FORMATS = ('mmaction', 'onnx')


def export(run: str | os.PathLike, format: str = 'mmaction') -> tuple[Path, Path]:
    """Write the run's final model to ``run/export/``.

    Args:
        format: ``mmaction`` for a plain recognizer, or ``onnx`` for a folder that needs no torch.

    Returns:
        The config and the weights, for mmaction2's ``init_recognizer``. For ``onnx``, the script
        that labels videos and the graph.
    """
    require_choice('format', format, EXPORT_FORMATS)
    model, recognizer = open_run(run)
    folder = Path(run).expanduser() / 'export'
    if format == 'onnx':
        from ..workflow.onnx_export import write_onnx_export

        return write_onnx_export(model, recognizer, folder)

    from ..workflow.exporting import write_export

    return write_export(model, recognizer, folder)
