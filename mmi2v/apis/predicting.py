import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING
from zipfile import BadZipFile

from ..cores import working_alone
from ..errors import InputError, explained
from ..predictions import Prediction
from ..structures.segment import Segment

if TYPE_CHECKING:
    import numpy as np
    from torch import nn

    from ..labelling.videos import Labeller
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

    folder = _finished(run)
    if launcher != 'none':
        from ..engine.processes import start_processes

        start_processes(launcher, {})
    labeller = _graph_labeller(folder / 'model.pth') or _torch_labeller(folder)
    labeller = replace(labeller, given=LabelFile(folder).read())
    return labeller.rows(listed) if launcher == 'none' else _shared_rows(labeller, listed)


def _graph_labeller(checkpoint: Path) -> Labeller | None:
    """It starts seconds sooner than torch, which a GPU makes up for."""
    from ..fileio.attachments import attachments_of
    from ..labelling.onnx_model import OnnxModel

    may_have_gpu = Path('/dev/nvidiactl').exists() and os.environ.get('CUDA_VISIBLE_DEVICES') != ''
    if may_have_gpu or (graphs := attachments_of(checkpoint)) is None:
        return None
    try:
        with graphs.root, explained(f'{checkpoint} is damaged'):
            return OnnxModel(graphs).labeller
    except BadZipFile as error:
        raise InputError(f'{checkpoint} is damaged: {error}') from error


def _torch_labeller(folder: Path) -> Labeller:
    from ..acceleration.allocator import keeping_freed_memory
    from ..labelling.videos import Labeller

    model, recognizer = open_run(folder)

    def score(segments: Sequence[Segment]) -> tuple[np.ndarray, np.ndarray]:
        with keeping_freed_memory():
            outputs = model.predict(recognizer, segments, 'the videos')
        return outputs.scores, outputs.none

    ahead = partial(model.encoding_ahead, recognizer)
    return Labeller(model.classes, model.store, model.run.window_settings(), score, ahead)


def _shared_rows(labeller: Labeller, listed: Sequence[Segment]) -> Iterator[Prediction]:
    """Each process examines, encodes and labels its own share of the files."""
    from ..distributed import rank_and_world
    from ..engine.processes import from_every_rank
    from ..labelling.videos import VIDEOS_AT_ONCE

    rank, world = rank_and_world()

    def own_rows(part: Sequence[Segment]) -> list[Prediction]:
        with working_alone():
            rows = labeller.rows(part[rank::world])
            return [row._replace(scores=dict(row.scores)) for row in rows]  # which then pickle

    for start in range(0, len(listed), world * VIDEOS_AT_ONCE):
        part = listed[start : start + world * VIDEOS_AT_ONCE]
        shares = from_every_rank(partial(own_rows, part))
        if rank == 0:
            yield from (shares[at % world][at // world] for at in range(len(part)))


def open_run(run: PathLike) -> tuple[StageModel, nn.Module]:
    """A finished run's last stage and its recognizer. No code in the folder is run."""
    folder = _finished(run)

    from ..workflow.trained_model import open_trained

    return open_trained(folder)


def _finished(run: PathLike) -> Path:
    folder = Path(run).expanduser()
    if not (folder / 'model.pth').is_file():
        raise InputError(f'{folder.absolute()} is no finished run: it has no model.pth.')
    return folder
