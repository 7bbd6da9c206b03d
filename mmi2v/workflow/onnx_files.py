"""The files from which ``OnnxModel`` labels videos."""

from torch import nn

from ..fileio.atomic import format_json
from ..labelling.features import FeatureSettings
from ..labelling.graph import EncoderGraph
from ..labelling.onnx_model import ENCODER_GRAPH, GRAPH, SETTINGS
from ..models.heads.kinds import OpenSetHead
from ..models.recognizers.two_stream import streams_of
from ..stages.model import StageModel


def graphs_to_attach(model: StageModel, recognizer: nn.Module) -> dict[str, bytes]:
    """For a checkpoint, so that ``predict`` needs no torch. Most models have none."""
    head = model.head_graph(recognizer)
    if not head or not (encoder := model.encoder_graph(recognizer)):
        return {}
    return onnx_files(model, recognizer, head.content, encoder, cache_dir=model.run.cache_dir)


def onnx_files(
    model: StageModel,
    recognizer: nn.Module,
    graph: bytes,
    before: EncoderGraph | list[dict],
    cache_dir: str | None = None,
) -> dict[str, bytes]:
    """By name. ``before`` makes the graph's input: an encoder, or a pipeline of pixels."""
    settings: dict[str, object] = dict(
        classes=model.classes,
        is_open_set=isinstance(streams_of(recognizer)['rgb'].cls_head, OpenSetHead),
        clip=vars(model.clip),
        decoding=dict(short_side=model.store.short_side, flow_method=model.store.flow_method),
        windows=model.run.windows,
        cache_dir=cache_dir and str(cache_dir),
    )
    files = {GRAPH: graph}
    if isinstance(before, EncoderGraph):
        cached = FeatureSettings(**model.settings.feature_cache or {})
        views = {view: cached.views[view] for view in model.test_pipeline.cached_views}
        settings['features'] = dict(steps=cached.steps, views=views)
        files[ENCODER_GRAPH] = before.content
    else:
        settings['pipeline'] = before
    return files | {SETTINGS: format_json(settings).encode()}
