"""Finds the keys that nothing would read, and says where they are and what may have been meant."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import MISSING, fields
from typing import NoReturn

from mmaction import registry as registries

from ...clips.reading import ClipShape
from ...errors import InputError, suggest
from ...fileio.domains import DataSettings
from ...fileio.windows import WindowSettings
from ...labelling.features import FeatureSettings
from ...signatures import constructor_arguments
from ...stages.settings import BranchSettings, RunSettings, SampleSettings, StageSettings
from ...stages.step import step_class
from .files import NAMED_ENTRIES
from .origins import ConfigOrigins, Place


def _names(settings: type) -> set[str]:
    return {setting.name for setting in fields(settings)}


STAGE_KEYS = _names(StageSettings)
RUN_KEYS = _names(RunSettings)
# What mmengine and mmaction2's own tools read or set.
STOCK_KEYS = {'custom_imports', 'runner_type', 'default_scope', 'resume', 'vis_backends'}
_SET_TO_NONE_BY_STOCK = {'val_dataloader', 'val_evaluator'}
_PLAIN_KEYS = {
    'data': _names(DataSettings),
    'clip': _names(ClipShape),
    'feature_cache': _names(FeatureSettings),
    'frame_store': {'short_side', 'quality'},
    'windows': _names(WindowSettings),
    'randomness': {'seed', 'deterministic', 'diff_rank_seed'},
    'auto_scale_lr': {'enable', 'base_batch_size'},
    'val_cfg': {'times'},
    'paramwise_cfg': {'custom_keys', 'bypass_duplicate', 'force_default_settings', 'fc_lr5'}
    | {f'{kind}_decay_mult' for kind in ('bias', 'norm', 'dwconv', 'flat')}
    | {'bias_lr_mult', 'dcn_offset_lr_mult', 'absolute_pos_embed', 'relative_position_bias_table'}
    | {'norm', 'backbone', 'decay_rate', 'decay_type', 'num_layers'},
    'env_cfg': {'cudnn_benchmark', 'mp_cfg', 'dist_cfg', 'resource_limit'},
    'clip_grad': {'type', 'clip_value', 'max_norm', 'norm_type', 'error_if_nonfinite', 'foreach'},
}
_REGISTRY_OF = {
    **dict.fromkeys(('model', 'flow_model', 'name_model', 'objectives'), 'MODELS'),
    **dict.fromkeys(('backbone', 'neck', 'cls_head', 'data_preprocessor'), 'MODELS'),
    **dict.fromkeys(('pipeline', 'test_pipeline', 'views'), 'TRANSFORMS'),
    **dict.fromkeys(('default_hooks', 'custom_hooks'), 'HOOKS'),
    'steps': 'TASK_UTILS',
    'train_cfg': 'LOOPS',
    'optim_wrapper': 'OPTIM_WRAPPERS',
    'optimizer': 'OPTIMIZERS',
    'param_scheduler': 'PARAM_SCHEDULERS',
    'test_evaluator': 'METRICS',
}
# Keys that a registry's builder takes for itself.
_BUILDER_KEYS = {
    'OPTIM_WRAPPERS': {'constructor', 'paramwise_cfg'},
    'PARAM_SCHEDULERS': {'convert_to_iter_based'},
    'HOOKS': {'priority'},
    'TASK_UTILS': {'before'},
}
_GIVEN_BY_THE_RUNNER = {'runner', 'params', 'dataloader'}
_REFUSED = {
    'train_dataloader': 'Use data, samples.NAME.global_batch_size, branches and num_workers.',
    'test_dataloader': 'Use data.test and test_pipeline.',
    'sweep': 'Run this config with tools/sweep.py.',
    'save_best': 'Choosing a checkpoint by target labels would leak them into the result.',
    'CheckpointHook': 'It can destroy the last good file. Use ResumePointHook.',
    'SyncBuffersHook': "It would average the banks' labels. Buffers are synchronised already.",
    'EMAHook': "Its average would not reach the stage's model.pth.",
    'LoggerHook': 'Use ProgressHook.',
}


class ConfigChecker:
    """The checks of one config, whose errors name the file and line at fault."""

    def __init__(self, origins: ConfigOrigins) -> None:
        self.origins = origins

    def fail(self, place: Place, problem: str) -> NoReturn:
        raise InputError(f'{self.origins.locate(place)}{".".join(place)} {problem}')

    def check_top_level(self, config: Mapping) -> None:
        unset = {key for key in _SET_TO_NONE_BY_STOCK if config.get(key) is None}
        self.check_keys(config, STAGE_KEYS | RUN_KEYS | STOCK_KEYS | unset, ())
        for name, stage in (config.get('stages') or {}).items():
            self.check_keys(stage or {}, STAGE_KEYS, ('stages', name))
        self._check_values({key: config[key] for key in RUN_KEYS - {'stages'} if key in config}, ())

    def check_stage(self, stage: Mapping, place: Place) -> None:
        """``stage`` is merged with the top level."""
        for key, settings in (('samples', SampleSettings), ('branches', BranchSettings)):
            for name, entry in stage.get(key, {}).items():
                self.check_keys(entry, _names(settings), (*place, key, name))
                self.check_complete(entry, settings, (*place, key, name), stage[key])
        self._check_values(stage, place)

    def check_steps(self, stage: Mapping, place: Place, siblings: Collection[str]) -> None:
        self._check_values(dict(steps=stage['steps']), place)
        for config in stage['steps'].values():
            if lacking := [key for key in step_class(config).requires if not stage.get(key)]:
                self.fail_incomplete(place or ('The config',), lacking[0], siblings)

    def check_keys(self, given: object, known: Collection[str], place: Place) -> None:
        if not isinstance(given, Mapping):
            self.fail(place, f'must be a dict, not {given!r}.')
        for key in given:
            if key not in known:
                advice = _REFUSED.get(key) or suggest(str(key), known)
                helper = '' if place else " (Start a helper variable's name with _.)"
                self.fail((*place, str(key)), f'is read by nothing. {advice}{helper}')

    def check_complete(
        self, given: Mapping, settings: type, place: Place, siblings: Collection[str] = ()
    ) -> None:
        required = (f.name for f in fields(settings) if f.default is f.default_factory is MISSING)
        if lacking := [name for name in required if given.get(name) in (None, {}, [])]:
            self.fail_incomplete(place, lacking[0], siblings)

    def fail_incomplete(self, place: Place, key: str, siblings: Collection[str]) -> NoReturn:
        others = [name for name in siblings if name != place[-1]]
        self.fail(place, f'has no {key}. {suggest(place[-1], others) if others else ""}')

    def check_removals(self, level: Mapping, place: Place) -> None:
        """A mistyped ``name=None`` would remove nothing, and the ablation would silently lie."""
        for key in NAMED_ENTRIES:
            entries = level.get(key) or {}
            self.check_keys(entries, entries, (*place, key))
            removed = [name for name, entry in entries.items() if entry is None]
            if removed and self.origins.paths:
                known = self.origins.ever_defined((*place, key)) | self.origins.ever_defined((key,))
                for name in set(removed) - known:
                    self.fail((*place, key, name), f'removes nothing. {suggest(name, known)}')

    def _check_values(self, level: Mapping, place: Place) -> None:
        for key, value in level.items():
            if value is None:
                continue
            if key in _PLAIN_KEYS:
                self.check_keys(value, _PLAIN_KEYS[key], (*place, key))
            if key in _REGISTRY_OF and not isinstance(value, int):  # feature_cache has `steps` too
                for where, component in _components(key, value, (*place, key)):
                    siblings = value if key in NAMED_ENTRIES else ()
                    self._check_component(component, _REGISTRY_OF[key], where, siblings)
            elif isinstance(value, Mapping) and key != 'paramwise_cfg':  # it names modules
                self._check_values(value, (*place, key))

    def _check_component(
        self, config: Mapping, kind: str, place: Place, siblings: Collection
    ) -> None:
        self.check_keys(config, config, place)
        if 'type' not in config:
            self.fail_incomplete(place, 'type', siblings)
        name = config['type']
        registry = vars(registries)[kind]
        if not isinstance(name, str) or '.' in name:
            return  # another library's, which checks its own arguments
        if name in _REFUSED:
            self.fail((*place, name), f"can't be used. {_REFUSED[name]}")
        if (component := registry.get(name)) is None:
            known = {*registry.module_dict, *registry.parent.module_dict}
            self.fail((*place, name), f'is not registered. {suggest(name, known)}')
        arguments = constructor_arguments(component) - _GIVEN_BY_THE_RUNNER
        accepted = {'type', '_scope_', *_BUILDER_KEYS.get(kind, ()), *arguments}
        self.check_keys(config, accepted, place)
        self._check_values(config, place)


def _components(key: str, value: Mapping, place: Place) -> Iterator[tuple[Place, Mapping]]:
    if isinstance(value, list | tuple):
        for position, part in enumerate(value):
            yield (*place, str(position)), part
    elif key in (*NAMED_ENTRIES, 'views') and isinstance(value, Mapping):
        for name, part in value.items():
            if part is not None and name != 'visualization':
                yield from _components('', part, (*place, name))
    else:
        yield place, value
