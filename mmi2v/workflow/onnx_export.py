"""Writes a folder that labels videos with ONNX Runtime, and needs neither torch nor mmaction2."""

import logging
import tempfile
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn

from ..clips import CLIP_TRANSFORMS, SampleClip
from ..errors import InputError, explained
from ..fileio.keeping import write_keeping
from ..labelling.features import FeatureSettings
from ..labelling.graph import Graph
from ..labelling.onnx_model import GRAPH
from ..models.recognizers.passes import class_scores, run_recognizer
from ..models.recognizers.two_stream import streams_of
from ..stages.model import StageModel
from .onnx_files import onnx_files

_PACKAGE = Path(__file__).parents[1]
_RUNTIME = 'mmi2v_runtime'
_RUNTIME_SOURCES = (
    *('cores.py', 'errors.py', 'log.py', 'predictions.py', 'structures/__init__.py'),
    *('structures/segment.py', 'structures/tables.py'),
    *('fileio/*.py', 'timelines/*.py', 'clips/*.py', 'labelling/*.py'),
)
# Each has wheels for Linux and macOS, on x86-64 and on Arm.
_REQUIREMENTS = (
    *('onnxruntime', 'numpy', 'av>=17', 'pillow', 'pillow-heif', 'python-calamine'),
    *('charset-normalizer>=3', 'filelock>=3.14', 'platformdirs', 'tqdm'),
)
_SCRIPT = f'''"""Label videos: python predict.py VIDEO_OR_FOLDER..."""

from pathlib import Path

from {_RUNTIME}.labelling.onnx_model import OnnxModel, main


def load() -> OnnxModel:
    """The model, for its `predict(paths)` and `predict_frames(frames)`."""
    return OnnxModel(Path(__file__).parent)


if __name__ == '__main__':
    main(Path(__file__).parent)
'''
_CHANNELS = dict(rgb=3, flow=2)
_TOLERANCE = 1e-3


class _Scorer(nn.Module):
    """Each stream's ``(T, H, W, C)`` bytes, or features, to the classes' ``(C,)`` probabilities."""

    def __init__(self, recognizer: nn.Module) -> None:
        super().__init__()
        self.recognizer = recognizer

    def forward(self, *clips: Tensor) -> Tensor:
        streams = list(streams_of(self.recognizer).values())
        pairs = zip(streams, clips, strict=True)
        logits = [run_recognizer(stream, clip[None, None]).logits for stream, clip in pairs]
        return class_scores(streams[0].cls_head, torch.stack(logits).sum(0))[0]


def write_onnx_export(model: StageModel, recognizer: nn.Module, folder: Path) -> tuple[Path, Path]:
    """Returns the script and the graph."""
    for name, content in _model_files(model, recognizer.cpu()).items():
        write_keeping(folder / name, content)
    for pattern in _RUNTIME_SOURCES:
        for source in _PACKAGE.glob(pattern):
            write_keeping(folder / _RUNTIME / source.relative_to(_PACKAGE), source.read_bytes())
    write_keeping(
        folder / _RUNTIME / '__init__.py', '"""The parts of mmi2v that label videos."""\n'
    )
    opencv = 'opencv-contrib-python' if model.store.flow_method == 'tvl1' else 'opencv-python'
    lines = (f'{name}\n' for name in (*_REQUIREMENTS, f'{opencv}-headless>=4.11'))
    write_keeping(folder / 'requirements.txt', ''.join(lines))
    write_keeping(folder / 'predict.py', _SCRIPT)
    return folder / 'predict.py', folder / GRAPH


def _model_files(model: StageModel, recognizer: nn.Module) -> dict[str, bytes]:
    if not (encoder := model.encoder_graph(recognizer)):
        pipeline = _pixel_pipeline(model)
        return onnx_files(model, recognizer, _pixel_graph(model, recognizer, pipeline), pipeline)
    if head := model.head_graph(recognizer):
        return onnx_files(model, recognizer, head.content, encoder)
    _whole_view(model)
    steps = FeatureSettings(**model.settings.feature_cache or {}).steps
    example = encoder.encode(_noise(2 * steps, model, 'rgb').numpy())
    graph = _graph(recognizer, dict(steps=torch.from_numpy(example)), takes_any_length=False)
    return onnx_files(model, recognizer, graph, encoder)


def _whole_view(model: StageModel) -> str:
    if not (view := model.whole_view()):
        raise InputError("An ONNX export needs a test_pipeline that reads all of a view's steps.")
    return view


def _pixel_pipeline(model: StageModel) -> list[dict]:
    steps = model.settings.test_pipeline
    if model.test_pipeline.cached_views:
        view = _whole_view(model)
        steps = FeatureSettings(**model.settings.feature_cache or {}).pixel_pipeline(view)
    if others := [step['type'] for step in steps if step['type'] not in CLIP_TRANSFORMS]:
        raise InputError(f"An ONNX export has mmi2v's clip transforms alone, and not {others[0]}.")
    return steps


def _pixel_graph(model: StageModel, recognizer: nn.Module, pipeline: list[dict]) -> bytes:
    sampling = CLIP_TRANSFORMS[pipeline[0]['type']](**_arguments(pipeline[0]))
    frames = len(sampling(dict(total_frames=5, clip=model.clip, sample_seed=0))['frame_inds'])
    takes_any_length = isinstance(sampling, SampleClip) and sampling.mode == 'all'
    clips = {name: _noise(frames, model, name) for name in streams_of(recognizer)}
    return _graph(recognizer, clips, takes_any_length)


def _noise(frames: int, model: StageModel, stream: str) -> Tensor:
    shape = frames, *model.clip.height_width, _CHANNELS[stream]
    return torch.randint(256, shape, generator=torch.Generator().manual_seed(0)).byte()


def _graph(recognizer: nn.Module, clips: dict[str, Tensor], takes_any_length: bool) -> bytes:
    """It is run once beside torch, so that a wrong translation is never written."""
    scorer = _Scorer(recognizer).eval()
    lengths = tuple({0: torch.export.Dim.AUTO} if takes_any_length else None for _ in clips)
    with tempfile.TemporaryDirectory() as scratch, torch.no_grad(), _quietly():
        path = Path(scratch, GRAPH)
        with explained("The model can't be turned into ONNX"):
            torch.onnx.export(
                scorer,
                tuple(clips.values()),
                path,
                input_names=list(clips),
                output_names=['scores'],
                dynamic_shapes=(lengths,),
                dynamo=True,
                external_data=False,
                verbose=False,
            )
        if len(list(path.parent.iterdir())) > 1:
            raise InputError("The model is over ONNX's limit of 2 GB for one file.")
        graph = Graph(path.read_bytes())
        (found,) = graph.run(*(clip.numpy() for clip in clips.values()))
        if not np.allclose(found, scorer(*clips.values()).numpy(), atol=_TOLERANCE):
            raise InputError("The ONNX graph doesn't give the model's scores, so none is written.")
        return graph.content


def _arguments(step: dict) -> dict:
    return {key: value for key, value in step.items() if key != 'type'}


@contextmanager
def _quietly() -> Iterator[None]:
    """The exporter tells of its own workings, which no user can act on."""
    logging.disable(logging.WARNING)
    try:
        with warnings.catch_warnings():
            warnings.simplefilter('ignore')
            yield
    finally:
        logging.disable(logging.NOTSET)
