"""Works out each stage's settings from a config whose command line has been merged."""

import copy
import re
from collections.abc import Iterator, Mapping
from typing import Any

from mmengine.config import Config

from ...errors import InputError, require_choice, suggest
from ...fileio.domains import DataSettings
from ..hooks.labelling import hook_class
from .checking import RUN_KEYS, STAGE_KEYS, ConfigChecker, Place
from .files import NAMED_ENTRIES
from .settings import BranchSettings, RunSettings, SampleSettings, StageSettings

SOLE_STAGE = 'train'


def plain_config(config: Config) -> dict[str, Any]:
    """Ordinary dicts, without the helper variables, whose names start with an underscore."""
    return {key: value for key, value in config.to_dict().items() if not key.startswith('_')}


def resolve(config: Config) -> RunSettings:
    top, checker = plain_config(config), ConfigChecker(config.text or '')
    checker.check_top_level(top)
    overrides = top.get('stages') or {SOLE_STAGE: {}}
    _check_shadowing(top, overrides, checker)
    checker.check_removals(top, ())
    overrides = {name: stage for name, stage in overrides.items() if stage is not None}
    if not overrides:
        raise InputError('Every stage has been removed.')

    stages: dict[str, StageSettings] = {}
    for name, override in overrides.items():
        place = ('stages', name) if top.get('stages') else ()
        if not re.fullmatch(r'\w[\w-]*', name) or name in ('earlier', 'export'):
            checker.fail(place, "can't name a folder in the work folder. Choose another name.")
        merged = _merge_stage(top, override)
        checker.check_complete(merged, StageSettings, place or ('The config',), overrides)
        checker.check_removals(override, place)
        checker.check_stage(merged, place)
        if top.get('source_only'):
            stages[name] = _stage_settings(_source_only(merged))
            break
        stages[name] = _stage_settings(merged)
    _check_references(stages)
    if top.get('run_stage') is not None:
        require_choice('--stage', top['run_stage'], stages)

    run = {key: top[key] for key in RUN_KEYS if top.get(key) is not None}
    run |= dict(stages=stages, data=DataSettings(**top.get('data') or {}))
    return RunSettings(**{**run, 'frame_store': top.get('frame_store', {})})


def _merge_stage(top: Mapping[str, Any], override: Mapping[str, Any]) -> dict[str, Any]:
    shared = {key: top[key] for key in STAGE_KEYS if key in top}
    if 'type' in (override.get('model') or {}):
        shared.pop('load_from', None)  # those weights are for the top level's model
    merged = copy.deepcopy(_merge(shared, override))
    for key in NAMED_ENTRIES[1:]:
        merged[key] = {
            name: one for name, one in (merged.get(key) or {}).items() if one is not None
        }
    # The command line's flags edit the top level, and must reach every stage.
    wrapper = top.get('optim_wrapper') or {}
    if wrapper.get('type') == 'AmpOptimWrapper' and merged.get('optim_wrapper'):
        amp = {key: wrapper[key] for key in ('type', 'loss_scale', 'dtype') if key in wrapper}
        merged['optim_wrapper'] |= amp
    if (top.get('auto_scale_lr') or {}).get('enable') and merged.get('auto_scale_lr'):
        merged['auto_scale_lr']['enable'] = True
    if top.get('val_cfg', {}) is None:
        merged['val_cfg'] = None
    return merged


def _replaces(value: Any) -> bool:
    """A stage's dict is merged into the top level's, unless it is a whole component."""
    return not isinstance(value, Mapping) or 'type' in value


def _merge(base: Any, override: Any, is_top: bool = True) -> Any:
    if not isinstance(base, Mapping) or (_replaces(override) and not is_top):
        return override
    return {**base, **{key: _merge(base.get(key), one, False) for key, one in override.items()}}


def _leaves(value: Any, place: Place) -> Iterator[Place]:
    if isinstance(value, Mapping) and value:
        for key, one in value.items():
            yield from _leaves(one, (*place, key))
    else:
        yield place


def _hides(override: Any, place: Place) -> bool:
    if place[0] not in override:
        return False
    return len(place) == 1 or _replaces(override[place[0]]) or _hides(override[place[0]], place[1:])


def _check_shadowing(top: Mapping[str, Any], overrides: Mapping, checker: ConfigChecker) -> None:
    """Refuse top-level settings that look as if they changed a stage, but change none."""
    for key in sorted(STAGE_KEYS & top.keys()):
        for place in _leaves(top[key], (key,)):
            hiding = [name for name, stage in overrides.items() if stage and _hides(stage, place)]
            entry = top[key].get(place[1]) if key in NAMED_ENTRIES and place[1:] else {}
            is_partial = key in ('objectives', 'samples') and not {'type', 'domain'} & {
                *(entry or ())
            }
            is_unread = len(hiding) == len(overrides) and not checker.is_inherited(place, top)
            if hiding and top[key] and (is_unread or is_partial):
                path = '.'.join(place)
                checker.fail(place, f'changes no stage. Did you mean stages.{hiding[0]}.{path}?')


def _source_only(stage: dict[str, Any]) -> dict[str, Any]:
    """The first stage's model and schedule, with the objective ``source`` alone."""
    if 'source' not in stage['objectives']:
        raise InputError(
            "Source-only training needs an objective named 'source' in the first stage."
        )
    if stage['model']['cls_head'].get('type') == 'OutlierHead':
        stage['model']['cls_head']['outliers'] = False
    hooks = [hook for hook in stage.get('custom_hooks') or () if not _hands_on_labels(hook)]
    objectives = dict(source=stage['objectives']['source'])
    return stage | dict(objectives=objectives, custom_hooks=hooks, name_model=None)


def _hands_on_labels(hook: Mapping[str, Any]) -> bool:
    return hasattr(hook_class(hook), 'pseudo_labels')


def _stage_settings(merged: dict[str, Any]) -> StageSettings:
    samples = {name: SampleSettings(**one) for name, one in merged['samples'].items()}
    branches = {name: BranchSettings(**one) for name, one in merged['branches'].items()}
    for name, branch in branches.items():
        require_choice(f'branches.{name}.samples', branch.samples, samples)
    given = {key: value for key, value in merged.items() if value is not None}
    return StageSettings(**{**given, 'samples': samples, 'branches': branches})


def _check_references(stages: Mapping[str, StageSettings]) -> None:
    for position, (name, stage) in enumerate(stages.items()):
        earlier = list(stages)[:position]
        named = [one.labels_from for one in stage.samples.values() if one.labels_from]
        if earlier and not named and not stage.start_from:  # as a mistyped name would make it
            raise InputError(
                f'The stage {name!r} takes nothing from those before it, by labels_from or '
                f'start_from. {suggest(name, earlier)}'
            )
        for reference in (stage.start_from, *(one for one in named if '.' not in one)):
            if reference and reference not in earlier:
                advice = suggest(reference, earlier) if earlier else ''
                raise InputError(f'The stage {name!r} needs {reference!r} before it. {advice}')
