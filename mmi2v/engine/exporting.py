"""Writes a trained recognizer for mmaction2's ``init_recognizer`` and ``inference_recognizer``."""

from pathlib import Path
from typing import Any

from mmaction.models.recognizers import Recognizer2D
from torch import nn

from ..datasets.feature_cache import FeatureSettings
from ..fileio.atomic import write_text
from ..models.recognizers.building import complete_model
from .config.files import format_config
from .stage_model import StageModel
from .work_folder import save_checkpoint


def write_export(model: StageModel, recognizer: Any, folder: Path) -> tuple[Path, Path]:
    is_stock = not any(type(part).__module__.startswith('mmi2v.') for part in recognizer.modules())
    pipeline = _stock_pipeline(model, recognizer) if is_stock else None
    config: dict[str, Any] = dict(default_scope='mmaction')
    if pipeline is None:
        config['custom_imports'] = dict(imports=['mmi2v'], allow_failed_imports=False)
        pipeline = _own_pipeline(model, recognizer)
    config |= dict(classes=model.classes, model=_model(model), test_pipeline=pipeline)

    weights = {name: value.cpu().contiguous() for name, value in recognizer.state_dict().items()}
    meta = dict(dataset_meta=dict(classes=model.classes))
    save_checkpoint(folder / 'model.pth', dict(meta=meta, state_dict=weights))
    write_text(folder / 'config.py', format_config(config))
    return folder / 'config.py', folder / 'model.pth'


def _model(model: StageModel) -> dict:
    streams = {}
    for name, config in dict(rgb=model.settings.model, flow=model.settings.flow_model).items():
        if config:
            config, _ = complete_model(config, len(model.classes), model.clip.height_width)
            streams[name] = config
            config['cls_head']['average_clips'] = config['cls_head'].get('average_clips') or 'prob'
    return dict(type='TwoStreamRecognizer', **streams) if 'flow' in streams else streams['rgb']


def _packing(recognizer: nn.Module) -> list[dict]:
    layout = 'NCHW' if isinstance(recognizer, Recognizer2D) else 'NCTHW'
    return [dict(type='FormatShape', input_format=layout), dict(type='PackActionInputs')]


def _stock_pipeline(model: StageModel, recognizer: nn.Module) -> list[dict] | None:
    """The test pipeline in mmaction's own transforms, if they can express it."""
    steps, (height, width) = model.settings.test_pipeline, model.clip.height_width
    if model.test_pipeline.has_foreign:
        return steps if 'RenderClip' not in (step['type'] for step in steps) else None
    if [step['type'] for step in steps] != ['SampleClip', 'CropClip', 'RenderClip']:
        return None
    sample, crop, _ = model.test_pipeline.transforms
    is_plain_crop = crop.centre and crop.scale[0] == crop.scale[1] and crop.aspect == 1
    if sample.mode != 'uniform' or not is_plain_crop or height != width:
        return None
    return [
        dict(type='DecordInit'),
        dict(type='UniformSample', clip_len=sample.frames or model.clip.frames, test_mode=True),
        dict(type='DecordDecode'),
        dict(type='Resize', scale=(-1, round(height / crop.scale[0]))),
        dict(type='CenterCrop', crop_size=height),
        *_packing(recognizer),
    ]


def _own_pipeline(model: StageModel, recognizer: nn.Module) -> list[dict]:
    settings, store = model.settings, model.store
    steps = settings.test_pipeline
    if settings.feature_cache:
        (view,) = model.test_pipeline.cached_views
        steps = FeatureSettings(**settings.feature_cache).pixel_pipeline(view)
    elif model.test_pipeline.has_foreign and 'RenderClip' not in (step['type'] for step in steps):
        return steps
    opening = dict(clip=settings.clip, short_side=store.short_side, flow_method=store.flow_method)
    if steps[-1]['type'] != 'PackActionInputs':
        steps = steps + ([dict(type='PackStreams')] if store.flow_method else _packing(recognizer))
    return [dict(type='OpenVideo', **opening), *steps]
