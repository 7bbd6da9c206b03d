"""Opens a finished model without running anything that came with it."""

import importlib.util
import re
from collections.abc import Iterator, Mapping
from dataclasses import asdict
from pathlib import Path

from mmaction.registry import MODELS, TRANSFORMS
from torch import nn

from ..errors import InputError
from ..fileio.cache import if_on_this_machine
from ..fileio.domains import DataSettings
from ..models.recognizers.building import source_only_model
from ..stages.files import load_checkpoint
from ..stages.model import StageModel
from ..stages.settings import RunSettings, StageSettings
from .config.files import format_config
from .config.literal import read_literal_config
from .config.resolving import merge_stage

_STAGE_KEYS = (
    *('model', 'flow_model', 'clip', 'test_pipeline', 'feature_cache'),
    *('precision', 'channels_last', 'num_workers'),
)
_RUN_KEYS = ('frame_store', 'flow_method', 'windows', 'cache_dir')
_OTHER_LIBRARY = re.compile(r'(mmpretrain|mmcls)\.\w+')
_BACKBONE_BY_NAME = re.compile(r'timm\.[\w.]+|torchvision\.\w+')


def describe_for_predicting(run: RunSettings, stage: str) -> str:
    """The settings that labelling needs, as a config, for a checkpoint to carry."""
    settings = asdict(run.stages[stage])
    config = {key: settings[key] for key in _STAGE_KEYS} | {
        key: vars(run)[key] for key in _RUN_KEYS
    }
    if settings['optim_wrapper'].get('type') == 'AmpOptimWrapper':
        config['optim_wrapper'] = dict(type='AmpOptimWrapper')
    return format_config(config)


def open_trained(folder: Path) -> tuple[StageModel, nn.Module]:
    """The model in a work folder or its ``export/``, and its recognizer."""
    path = folder / 'model.pth'
    checkpoint = load_checkpoint(path)
    meta = checkpoint['meta']
    if 'settings' in meta:
        config = read_literal_config(meta['settings'], path)
    else:  # format 1 had them in the work folder's config alone
        file = (
            folder.resolve().parent / 'config.py' if 'stage' not in meta else folder / 'config.py'
        )
        if not file.is_file():
            raise InputError(f'{folder.absolute()} is no finished run: {file} is missing.')
        config = read_literal_config(file.read_text('utf-8'), file)
    classes = list((meta.get('dataset_meta') or {}).get('classes') or ())
    if not classes or 'runner_type' not in config and 'settings' not in meta:
        raise InputError(f'{path} is not from a run of mmi2v.')
    run = _settings(config, meta.get('stage'), path)
    (name,) = run.stages
    model = StageModel(name, run, classes)
    return model, model.trained_recognizer(checkpoint, path)


def _settings(config: Mapping, name: str | None, origin: Path) -> RunSettings:
    stages = {
        name: stage for name, stage in (config.get('stages') or {}).items() if stage is not None
    }
    if name not in stages:
        name = list(stages)[-1] if stages else name or 'train'
    merged = merge_stage(config, stages.get(name, {}))
    own = {
        key: merged[key] for key in (*_STAGE_KEYS, 'optim_wrapper') if merged.get(key) is not None
    }
    _require_known_components(own, origin)
    if config.get('source_only'):
        own['model'] = source_only_model(own['model'])
    run = {key: config[key] for key in _RUN_KEYS if key in config}
    run['cache_dir'] = if_on_this_machine(run.get('cache_dir'))
    return RunSettings({str(name): StageSettings(**own)}, DataSettings(), **run)


def _require_known_components(settings: dict, origin: Path) -> None:
    """mmengine would import, and call, whatever a ``type`` names."""
    for registry in (MODELS, TRANSFORMS):
        registry.import_from_location()
    registered = {
        name
        for own in (MODELS, TRANSFORMS)
        for each in (own, own.parent)
        for name in each.module_dict
    }
    for key, component in _components('', settings | dict(optim_wrapper=None)):
        name = str(component.get('type', ''))
        is_of_library = _OTHER_LIBRARY.fullmatch(name) or (
            key == 'backbone' and _BACKBONE_BY_NAME.fullmatch(name)
        )
        is_part = key in ('model', 'flow_model', 'backbone', 'neck', 'cls_head', 'test_pipeline')
        # Some stock parts use `type` for a choice of their own, as in `resnet3d`.
        is_word = not name or name.isidentifier() and not importlib.util.find_spec(name)
        is_known = name in registered or is_of_library or (is_word and not is_part)
        reaches_out = component.get('_scope_') not in (None, 'mmaction', 'mmpretrain')
        if not is_known or reaches_out or 'trust_remote_code' in component:
            raise InputError(
                f'{origin} needs {name}, which is no part of mmi2v or mmaction2. Code is never run '
                'from a work folder. If it is yours, name its module with --import MODULE, or '
                'import it first in Python.'
            )


def _components(key: str, config: object) -> Iterator[tuple[str, Mapping]]:
    if isinstance(config, Mapping):
        yield key, config
        for name, part in config.items():
            yield from _components(name, part)
    elif isinstance(config, list | tuple):
        for part in config:
            yield from _components(key, part)
