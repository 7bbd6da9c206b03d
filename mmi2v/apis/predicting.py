import os
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..errors import InputError
from ..predictions import Prediction, to_predictions

if TYPE_CHECKING:
    from ..engine.stage_model import StageModel

PathLike = str | os.PathLike


def predict(run: PathLike, videos: PathLike | Iterable[PathLike]) -> list[Prediction]:
    """Label new videos with the model in the work folder ``run``.

    Args:
        videos: Videos, folders or lists. With several, a row's path includes its folder.
    """
    from ..fileio.domains import list_unlabelled
    from ..fileio.scan import scan

    paths = [Path(one) for one in ([videos] if isinstance(videos, PathLike) else videos)]
    items = []
    for path in paths:
        if not path.exists():
            raise InputError(f'{path.absolute()} is missing.')
        found = list_unlabelled(path)
        is_one_of_several = len(paths) > 1 and path.is_dir()
        items += (
            [replace(i, name=str(path / i.name)) for i in found] if is_one_of_several else found
        )

    model, recognizer = open_run(run)
    from ..acceleration.allocator import keeping_freed_memory  # which imports torch

    media = scan(items, replace(model.store, keeps_frames=False), 'the videos')
    readable = [one for one in media if one.frames]
    with keeping_freed_memory():
        scores = model.predict(recognizer, readable, 'the videos').scores if readable else ()
    return to_predictions(media, scores, model.classes)


def open_run(run: PathLike) -> tuple['StageModel', Any]:
    """A finished run's last stage and its recognizer. Its ``config.py`` is run as Python."""
    folder = Path(run).expanduser()
    for name in ('config.py', 'model.pth'):
        if not (folder / name).is_file():
            raise InputError(f'{folder.absolute()} is no finished run: it has no {name}.')

    from ..engine.config.files import load_config
    from ..engine.config.resolving import resolve
    from ..engine.testing import load_trained

    return load_trained(resolve(load_config(folder / 'config.py')), folder / 'model.pth')
