import os
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from ..errors import InputError
from ..predictions import Prediction, to_predictions
from ..structures.segment import Segment

if TYPE_CHECKING:
    from torch import nn

    from ..stages.model import StageModel

PathLike = str | os.PathLike


def predict(run: PathLike, videos: PathLike | Iterable[PathLike]) -> list[Prediction]:
    """Label new videos with the model in the work folder ``run``, or in its export.

    Args:
        videos: Videos, folders or lists. With several, a row's path includes its folder.
    """
    import numpy as np

    from ..fileio.domains import examine_domain
    from ..fileio.label_file import LabelFile, as_table

    listed = list_videos_to_label(videos)
    model, recognizer = open_run(run)
    from ..acceleration.allocator import keeping_freed_memory  # which imports torch

    store = replace(model.store, keeps_frames=False)
    domain = examine_domain(listed, store, 'the videos', model.run.window_settings())
    rows = LabelFile(Path(run).expanduser()).read()
    given = as_table(rows, domain.everything + domain.windows, model.classes)
    if not domain.segments:
        return to_predictions(domain, np.empty((0, len(model.classes))), np.empty(0), model.classes)
    with keeping_freed_memory():
        outputs = model.predict(recognizer, domain.segments, 'the videos')
    return to_predictions(domain, outputs.scores, outputs.none, model.classes, given, rows)


def open_run(run: PathLike) -> tuple['StageModel', 'nn.Module']:
    """A finished run's last stage and its recognizer. No code in the folder is run."""
    folder = Path(run).expanduser()
    if not (folder / 'model.pth').is_file():
        raise InputError(f'{folder.absolute()} is no finished run: it has no model.pth.')

    from ..workflow.trained_model import open_trained

    return open_trained(folder)


def list_videos_to_label(videos: PathLike | Iterable[PathLike]) -> list[Segment]:
    from ..fileio.domains import list_unlabelled

    paths = [videos] if isinstance(videos, PathLike) else list(videos)
    listed = []
    for path in map(Path, paths):
        if not path.exists():
            raise InputError(f'{path.absolute()} is missing.')
        found = list_unlabelled(path)
        if len(paths) > 1 and path.is_dir():
            found = [replace(segment, name=str(path / segment.name)) for segment in found]
        listed += found
    return listed
