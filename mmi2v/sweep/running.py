"""Expands configs into runs, and runs them one after another."""

import itertools
import os
import re
import subprocess
import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from mmengine.config import Config

from ..apis.recipes import shipped
from ..errors import InputError, TrainingError
from ..fileio.atomic import read_json, write_text
from ..fileio.store import digest_of
from ..log import logger
from ..workflow import StagedRunner
from ..workflow.config.files import format_config, load_config, merge_options
from ..workflow.config.resolving import plain_config, resolve


class Setting(NamedTuple):
    """A dotted key of a config, and one of the values that a sweep gives it."""

    key: str
    value: object


@dataclass
class Experiment:
    """One row of the table: a config with at most one swept setting, and its seeds' metrics.

    Attributes:
        data: The folder or data config that takes the place of the config's own data.
    """

    name: str
    path: Path
    config: Config
    setting: Setting | None = None
    data: Path | None = None
    results: list[dict] = field(default_factory=list)
    failures: int = 0

    @property
    def method(self) -> str:
        return f'{self.name} {self.setting.key}={self.setting.value}' if self.setting else self.name

    @property
    def data_name(self) -> str:
        return _data_name(self.data) if self.data else ''

    @property
    def label(self) -> str:
        return f'{self.method} on {self.data_name}' if self.data else self.method


def plan(
    paths: Sequence[Path],
    vary: Mapping[str, object] | None,
    options: Mapping[str, object] | None,
    data: Sequence[Path] = (),
) -> list[Experiment]:
    """Every config is checked here, so that a typing error stops nothing half-way.

    Args:
        vary: Lists of values by dotted key. They take the place of a config's own ``sweep``.
        data: Each config runs on each of these, and not on its own data.
    """
    places = _distinct(data)
    if len({_data_name(place) for place in places}) < len(places):
        raise InputError('Two of --data have the same name, so their runs would share a folder.')
    places_or_own: Sequence[Path | None] = [*places] or [None]
    experiments = []
    for path in _distinct(paths):
        settings = _settings(load_config(path), vary)
        for setting, place in itertools.product(settings, places_or_own):
            config = load_config(path)
            config.pop('sweep', None)
            if place:
                config.data = _data_of(place)
            merge_options(config, {**(options or {}), **dict([setting] if setting else [])})
            resolve(config)
            experiments.append(Experiment(_name(path), path, config, setting, place))
    return experiments


def _distinct(paths: Sequence[Path]) -> list[Path]:
    return list(dict.fromkeys(path.resolve() for path in paths))


def _settings(config: Config, vary: Mapping[str, object] | None) -> list[Setting | None]:
    sweep = config.get('sweep')
    swept = vary or ({sweep['key']: sweep['values']} if sweep else {})
    return [
        Setting(key, value)
        for key, values in swept.items()
        for value in (values if isinstance(values, list | tuple) else [values])
    ] or [None]


def _data_of(place: Path) -> dict:
    """A config's ``data``, from a folder or from a config that has the key."""
    if not place.is_dir():
        if data := load_config(place).get('data'):
            return data
        raise InputError(f'--data {place} sets no `data`.')
    parts = dict(source=place / 'source', target=place / 'target', answers=place / 'answers.csv')
    for part in parts.values():
        if not part.exists():
            raise InputError(f'--data {place} has no {part.name}.')
    return {key: str(part) for key, part in parts.items()}


def _data_name(place: Path) -> str:
    return place.name.removesuffix('.py')


def _name(path: Path) -> str:
    """The same whatever else is in the sweep, and different for different files."""
    configs = shipped('configs').resolve()
    if path.is_relative_to(configs):
        return path.relative_to(configs).with_suffix('').as_posix()
    return f'{path.stem}-{digest_of(os.path.relpath(path, configs))[:6]}'


def run(experiment: Experiment, seeds: Sequence[int], out: Path, processes: int) -> None:
    """The runner itself skips what is finished, and redoes what has changed."""
    for seed in seeds:
        folder = out / re.sub(r'[^\w.=-]+', '_', experiment.label) / f'seed{seed}'
        config = experiment.config
        config.merge_from_dict({'randomness.seed': seed, 'work_dir': str(folder)})
        logger.info(f'== {experiment.label}, seed {seed}')
        try:
            if processes == 1:
                StagedRunner(config).train()
            else:
                _launch(config, folder, processes)
        except (InputError, TrainingError) as error:
            logger.error(f'error: {error}')
            experiment.failures += 1
        else:
            experiment.results.append(read_json(folder / 'metrics.json'))


def _launch(config: Config, folder: Path, processes: int) -> None:
    file = folder.with_suffix('.py')
    write_text(file, format_config(plain_config(config)))
    script = shipped('tools') / 'dist_train.sh'
    command = ['bash', str(script), str(file), str(processes), '--work-dir', str(folder)]
    if subprocess.run(command, env={'PYTHON': sys.executable, **os.environ}).returncode:
        raise TrainingError(f'The run in {folder} failed.')
