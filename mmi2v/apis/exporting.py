import os
from pathlib import Path

from .predicting import open_run


def export(run: str | os.PathLike) -> tuple[Path, Path]:
    """Write the run's final model as a plain recognizer, to ``run/export/``.

    Returns:
        The config and the weights, for mmaction2's ``init_recognizer``.
    """
    model, recognizer = open_run(run)

    from ..workflow.exporting import write_export

    return write_export(model, recognizer, Path(run).expanduser() / 'export')
