"""Works out each stage's settings from a config whose command line has been merged."""

import copy
import re
from collections.abc import Iterator, Mapping

from mmengine.config import Config

from ...errors import InputError, require_choice, suggest
from ...fileio.domains import DataSettings
from ...stages.settings import (
    DEFAULT_STEPS,
    STEP_KEYS,
    BranchSettings,
    RunSettings,
    SampleSettings,
    StageSettings,
)
from ...stages.step import step_class
from .checking import RUN_KEYS, STAGE_KEYS, STOCK_KEYS, ConfigChecker
from .files import NAMED_ENTRIES
from .origins import ConfigOrigins, Place
from .upgrading import upgrade_config

SOLE_STAGE = 'train'


def plain_config(config: Config) -> dict:
    """Ordinary dicts, without helper variables: those with an underscore, or in use as such."""
    origins = ConfigOrigins(config.text or '')
    known = STAGE_KEYS | RUN_KEYS | STOCK_KEYS
    settings = {
        key: value
        for key, value in config.to_dict().items()
        if not key.startswith('_') and (key in known or not origins.is_helper(key, value))
    }
    return upgrade_config(settings)


def resolve(config: Config) -> RunSettings:
    top = plain_config(config)
    checker = ConfigChecker(ConfigOrigins(config.text or ''))
    checker.check_top_level(top)
    overrides = top.get('stages') or {SOLE_STAGE: {}}
    _check_shadowing(top, overrides, checker)
    checker.check_removals(top, ())
    overrides = {name: stage for name, stage in overrides.items() if stage is not None}
    if not overrides:
        raise InputError('Every stage has been removed.')

    merged_stages: dict[str, dict] = {}
    for name, override in overrides.items():
        place = ('stages', name) if top.get('stages') else ()
        if not re.fullmatch(r'\w[\w-]*', name) or name in ('earlier', 'export'):
            checker.fail(place, "can't name a folder in the work folder. Choose another name.")
        merged = merge_stage(top, override)
        checker.check_complete(merged, StageSettings, place or ('The config',), overrides)
        checker.check_steps(merged, place, overrides)
        checker.check_removals(override, place)
        checker.check_stage(merged, place)
        _check_read_by_steps(override, [merged], place, checker)
        merged_stages[name] = merged
    _check_read_by_steps(top, list(merged_stages.values()), (), checker)
    if top.get('source_only'):
        name, first = next(iter(merged_stages.items()))
        merged_stages = {name: _source_only(first)}
    stages = {name: _stage_settings(merged) for name, merged in merged_stages.items()}
    _check_references(stages)
    if top.get('run_stage') is not None:
        require_choice('--stage', top['run_stage'], stages)

    run = {key: top[key] for key in RUN_KEYS if top.get(key) is not None}
    run |= dict(stages=stages, data=DataSettings(**top.get('data') or {}))
    return RunSettings(**{**run, 'frame_store': top.get('frame_store', {})})


def merge_stage(top: Mapping, override: Mapping) -> dict:
    shared = {key: top[key] for key in STAGE_KEYS if key in top}
    if 'type' in (override.get('model') or {}):
        shared.pop('load_from', None)  # those weights are for the top level's model
    merged = copy.deepcopy(_merge(shared, override))
    for key in NAMED_ENTRIES[1:]:
        merged[key] = {
            name: entry for name, entry in (merged.get(key) or {}).items() if entry is not None
        }
    merged['steps'] = merged['steps'] or dict(DEFAULT_STEPS)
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


def _replaces(value: object) -> bool:
    """A stage's dict is merged into the top level's, unless it is a whole component."""
    return not isinstance(value, Mapping) or 'type' in value


def _merge(base: Mapping, override: Mapping) -> dict:
    merged = dict(base)
    for key, value in override.items():
        goes_inside = isinstance(base.get(key), Mapping) and not _replaces(value)
        merged[key] = _merge(base[key], value) if goes_inside else value
    return merged


def _leaves(value: object, place: Place) -> Iterator[Place]:
    if isinstance(value, Mapping) and value:
        for key, entry in value.items():
            yield from _leaves(entry, (*place, key))
    else:
        yield place


def _hides(override: Mapping, place: Place) -> bool:
    if place[0] not in override:
        return False
    return len(place) == 1 or _replaces(override[place[0]]) or _hides(override[place[0]], place[1:])


def _check_shadowing(top: Mapping, overrides: Mapping, checker: ConfigChecker) -> None:
    """Refuse top-level settings that look as if they changed a stage, but change none."""
    for key in sorted(STAGE_KEYS & top.keys()):
        for place in _leaves(top[key], (key,)):
            hiding = [name for name, stage in overrides.items() if stage and _hides(stage, place)]
            entry = top[key].get(place[1]) if key in NAMED_ENTRIES and place[1:] else {}
            is_partial = key in ('objectives', 'samples') and not {'type', 'domain'} & {
                *(entry or ())
            }
            is_unread = len(hiding) == len(overrides) and not checker.origins.is_inherited(
                place, top
            )
            if hiding and top[key] and (is_unread or is_partial):
                path = '.'.join(place)
                checker.fail(place, f'changes no stage. Did you mean stages.{hiding[0]}.{path}?')


def _check_read_by_steps(
    level: Mapping, stages: list[dict], place: Place, checker: ConfigChecker
) -> None:
    """Refuse a setting of ``level`` that no step of these merged ``stages`` would read."""
    configs = (config for stage in stages for config in stage['steps'].values())
    read = {key for config in configs for key in step_class(config).settings}
    for key in sorted(set(STEP_KEYS) - read):
        is_flag = key == 'optim_wrapper' and 'optimizer' not in (level.get(key) or {})  # --amp
        if (
            level.get(key)
            and not is_flag
            and not checker.origins.is_inherited((*place, key), _nested(place, level))
        ):
            checker.fail((*place, key), 'is read by nothing, since no step here takes it.')


def _nested(place: Place, level: Mapping) -> Mapping:
    return {place[0]: _nested(place[1:], level)} if place else level


def _source_only(stage: dict) -> dict:
    """The first stage, without the steps that learn from the target."""
    kinds = {name: step_class(config) for name, config in stage['steps'].items()}
    kept = {name: kind for name, kind in kinds.items() if not kind.adapts}
    read = {key for kind in kept.values() for key in kind.settings}
    stage = {key: value for key, value in stage.items() if key in read or key not in STEP_KEYS}
    stage['steps'] = {name: stage['steps'][name] for name in kept}
    for kind in kept.values():
        stage = kind.for_source_only(stage)
    return stage


def _stage_settings(merged: dict) -> StageSettings:
    samples = {name: SampleSettings(**entry) for name, entry in merged.get('samples', {}).items()}
    branches = {name: BranchSettings(**entry) for name, entry in merged.get('branches', {}).items()}
    for name, branch in branches.items():
        require_choice(f'branches.{name}.samples', branch.samples, samples)
    given = {key: value for key, value in merged.items() if value is not None}
    return StageSettings(**{**given, 'samples': samples, 'branches': branches})


def _check_references(stages: Mapping[str, StageSettings]) -> None:
    for position, (name, stage) in enumerate(stages.items()):
        earlier = list(stages)[:position]
        named = [entry.labels_from for entry in stage.samples.values() if entry.labels_from]
        reads_tables = any(step_class(config).reads for config in stage.steps.values())
        # A mistyped name makes such a stage.
        if earlier and not named and not stage.start_from and not reads_tables:
            raise InputError(
                f'The stage {name!r} takes nothing from those before it, by labels_from or '
                f'start_from. {suggest(name, earlier)}'
            )
        for reference in (stage.start_from, *(entry for entry in named if '.' not in entry)):
            if reference and reference not in earlier:
                advice = suggest(reference, earlier) if earlier else ''
                raise InputError(f'The stage {name!r} needs {reference!r} before it. {advice}')
