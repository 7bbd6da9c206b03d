import os
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from ..errors import InputError
from ..predictions import Prediction
from ..structures.segment import Segment

if TYPE_CHECKING:
    import numpy as np
    from torch import nn

    from ..stages.model import StageModel

PathLike = str | os.PathLike


def predict(run: PathLike, videos: PathLike | Iterable[PathLike]) -> list[Prediction]:
    """Label new videos with the model in the work folder ``run``, or in its export.

    Args:
        videos: Videos, folders or lists. With several, a row's path includes its folder.
    """
    from ..labelling.videos import list_videos_to_label

    return list(label_listed(run, list_videos_to_label(videos)))


def label_listed(
    run: PathLike, listed: Sequence[Segment], launcher: str = 'none'
) -> Iterator[Prediction]:
    """The rows as they are ready. Of a launcher's processes, only the first gives them."""
    from ..fileio.label_file import LabelFile
    from ..labelling.videos import Labeller

    model, recognizer = open_run(run, launcher)
    from ..acceleration.allocator import keeping_freed_memory  # which imports torch
    from ..engine.processes import is_main

    def score(segments: Sequence[Segment]) -> tuple['np.ndarray', 'np.ndarray']:
        with keeping_freed_memory():
            outputs = model.predict(recognizer, segments, 'the videos')
        return outputs.scores, outputs.none

    given = LabelFile(Path(run).expanduser()).read()
    windows = model.run.window_settings()
    rows = Labeller(model.classes, model.store, windows, score, given).rows(listed)
    return (row for row in rows if launcher == 'none' or is_main())


def open_run(run: PathLike, launcher: str = 'none') -> tuple['StageModel', 'nn.Module']:
    """A finished run's last stage and its recognizer. No code in the folder is run."""
    folder = Path(run).expanduser()
    if not (folder / 'model.pth').is_file():
        raise InputError(f'{folder.absolute()} is no finished run: it has no model.pth.')

    from ..engine.processes import start_processes
    from ..workflow.trained_model import open_trained

    start_processes(launcher, {})
    return open_trained(folder)
