"""Writes a trained recognizer for mmaction2's ``init_recognizer`` and ``inference_recognizer``."""

from pathlib import Path

from mmaction.models.recognizers import Recognizer2D
from torch import nn

from ..clips import CropClip, RenderClip, SampleClip
from ..fileio.keeping import keep_if_changed, remember_written, write_keeping
from ..labelling.features import FeatureSettings
from ..models.heads.kinds import ScoringHead
from ..models.recognizers.building import complete_model, registered_class, without_weights
from ..stages.files import save_checkpoint
from ..stages.model import StageModel
from .config.files import format_config
from .onnx_files import graphs_to_attach
from .trained_model import describe_for_predicting

_STOCK_PACKAGES = {'torch', 'torchvision', 'timm', 'mmcv', 'mmengine', 'mmaction', 'mmpretrain'}


def write_export(model: StageModel, recognizer: nn.Module, folder: Path) -> tuple[Path, Path]:
    parts = (*recognizer.modules(), *model.test_pipeline.all_transforms())
    modules = {type(part).__module__ for part in parts}
    users = sorted(
        name for name in modules if name.split('.')[0] not in {*_STOCK_PACKAGES, 'mmi2v'}
    )
    is_stock = not any(type(part).__module__.startswith('mmi2v.') for part in recognizer.modules())
    pipeline = _stock_pipeline(model, recognizer) if is_stock else None
    config: dict[str, object] = dict(default_scope='mmaction')
    if pipeline is None or users:
        config['custom_imports'] = dict(imports=['mmi2v', *users], allow_failed_imports=False)
    pipeline = pipeline or _own_pipeline(model, recognizer)
    config |= dict(classes=model.classes, model=_model(model), test_pipeline=pipeline)
    # MMAction2Inferencer looks for these two.
    config['test_dataloader'] = dict(dataset=dict(pipeline=pipeline))
    config['visualizer'] = dict(type='ActionVisualizer')

    checkpoint = model.checkpoint(recognizer, whole=True)
    weights = checkpoint['state_dict']
    checkpoint['state_dict'] = {name: value.cpu().contiguous() for name, value in weights.items()}
    checkpoint['meta']['settings'] = describe_for_predicting(model.run, model.name)
    keep_if_changed(folder / 'model.pth')
    save_checkpoint(folder / 'model.pth', checkpoint, graphs_to_attach(model, recognizer))
    remember_written(folder / 'model.pth')
    write_keeping(folder / 'classes.txt', ''.join(f'{name}\n' for name in model.classes))
    write_keeping(folder / 'config.py', format_config(config))
    return folder / 'config.py', folder / 'model.pth'


def _model(model: StageModel) -> dict:
    streams = {}
    for name, config in dict(rgb=model.settings.model, flow=model.settings.flow_model).items():
        if config:
            config = complete_model(config, len(model.classes), model.clip.height_width)
            streams[name] = config = without_weights(config)[0]
            head = config['cls_head']
            if not issubclass(registered_class(head) or object, ScoringHead):
                head['average_clips'] = head.get('average_clips') or 'prob'
    return dict(type='TwoStreamRecognizer', **streams) if 'flow' in streams else streams['rgb']


def _decodes_itself(model: StageModel) -> bool:
    """Whether the test pipeline reads its file with mmaction's own decoders."""
    pipeline = model.test_pipeline
    renders = any(isinstance(step, RenderClip) for step in pipeline.all_transforms())
    return not renders and not pipeline.cached_views


def _packing(recognizer: nn.Module) -> list[dict]:
    layout = 'NCHW' if isinstance(recognizer, Recognizer2D) else 'NCTHW'
    return [dict(type='FormatShape', input_format=layout), dict(type='PackActionInputs')]


def _stock_pipeline(model: StageModel, recognizer: nn.Module) -> list[dict] | None:
    """The test pipeline in mmaction's own transforms, if they can express it."""
    if _decodes_itself(model):
        return model.settings.test_pipeline
    transforms = model.test_pipeline.transforms
    if list(map(type, transforms)) != [SampleClip, CropClip, RenderClip]:
        return None
    sample, crop, _ = transforms
    assert isinstance(sample, SampleClip) and isinstance(crop, CropClip)
    height, width = model.clip.height_width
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
    settings = model.settings
    store = model.store
    steps = settings.test_pipeline
    if settings.feature_cache:
        (view,) = model.test_pipeline.cached_views
        steps = FeatureSettings(**settings.feature_cache).pixel_pipeline(view)
    elif _decodes_itself(model):
        return steps
    opening = dict(
        clip=vars(model.clip), short_side=store.short_side, flow_method=store.flow_method
    )
    if steps[-1]['type'] != 'PackActionInputs':
        steps = steps + ([dict(type='PackStreams')] if store.flow_method else _packing(recognizer))
    return [dict(type='OpenVideo', **opening), *steps]
