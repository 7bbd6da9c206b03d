"""Reads and writes config files."""

import math
import os
import warnings
from collections.abc import Mapping
from pathlib import Path

from mmengine.config import Config

from ...errors import InputError

# Keys that say how a run was started. A work folder's config.py leaves them out.
_LAUNCH_KEYS = ('work_dir', 'launcher', 'resume', 'run_stage', 'force', 'add_classes')
# Dicts whose keys users choose, and in which `None` removes an entry.
NAMED_ENTRIES = ('stages', 'steps', 'objectives', 'samples', 'branches', 'default_hooks')
_LINE_WIDTH = 100


def load_config(path: str | os.PathLike) -> Config:
    if not Path(path).is_file():
        raise InputError(f'The config {Path(path).absolute()} is missing.')
    try:
        with warnings.catch_warnings():
            # mmengine finds `mmaction::` bases with it, which is why setuptools is pinned.
            warnings.filterwarnings('ignore', 'pkg_resources is deprecated')
            return Config.fromfile(path)
    except Exception as error:  # a config is Python, and can fail in any way
        raise InputError(f'{path} cannot be loaded: {type(error).__name__}: {error}') from error


def merge_options(config: Config, options: Mapping[str, object] | None) -> None:
    """Apply ``--cfg-options``."""
    for key, value in (options or {}).items():
        try:
            _drop_unset(config, key.split('.'))
            config.merge_from_dict({key: value})
        except (KeyError, TypeError, AttributeError) as error:
            raise InputError(f'--cfg-options {key} does not fit the config: {error}') from error


def _drop_unset(level: object, path: list[str]) -> None:
    """mmengine won't merge a dict into ``None``, though that only means "not set"."""
    if path and isinstance(level, Config | dict) and path[0] in level:
        if level[path[0]] is None:
            level.pop(path[0])
        else:
            _drop_unset(level[path[0]], path[1:])


def format_config(config: Mapping) -> str:
    """The whole config as Python, in its own order: mmengine's dump would sort the stages."""
    config = {key: value for key, value in config.items() if key not in _LAUNCH_KEYS}
    config = _without_removed(config, {})
    return ''.join(f'{key} = {_format(value, "", len(key) + 3)}\n' for key, value in config.items())


def _without_removed(level: Mapping, above: Mapping) -> dict:
    """Drop removed entries, unless they hide one from the top level. A removed stage stays, as
    it explains the top-level keys that only it read."""
    level = dict(level)
    for key in NAMED_ENTRIES[1:]:
        if level.get(key):
            hidden = above.get(key) or {}
            entries = level[key].items()
            level[key] = {
                name: part for name, part in entries if part is not None or hidden.get(name)
            }
    if level.get('stages'):
        stages = level['stages'].items()
        level['stages'] = {name: part and _without_removed(part, level) for name, part in stages}
    return level


def _format(value: object, indent: str, taken: int) -> str:
    inner = indent + '    '
    if isinstance(value, Mapping) and all(str(key).isidentifier() for key in value):
        parts = [f'{key}={_format(part, inner, len(key) + 1)}' for key, part in value.items()]
        brackets = 'dict(', ')'
    elif isinstance(value, Mapping):
        parts = [
            f'{key!r}: {_format(part, inner, len(repr(key)) + 2)}' for key, part in value.items()
        ]
        brackets = '{', '}'
    elif isinstance(value, list):
        parts = [_format(part, inner, 0) for part in value]
        brackets = '[', ']'
    elif isinstance(value, float) and not math.isfinite(value):
        return f"float('{value}')"
    elif isinstance(value, type):
        return repr(f'{value.__module__}.{value.__qualname__}')
    else:
        return repr(os.fspath(value) if isinstance(value, os.PathLike) else value)
    opening, closing = brackets
    line = opening + ', '.join(parts) + closing
    if '\n' not in line and len(indent) + taken + len(line) < _LINE_WIDTH:
        return line
    return opening + ''.join(f'\n{inner}{part},' for part in parts) + f'\n{indent}{closing}'
