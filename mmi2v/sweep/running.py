"""Expands configs into runs, and runs them one after another."""

import os
import re
import subprocess
import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from mmengine.config import Config

from ..apis.recipes import shipped
from ..errors import InputError, TrainingError
from ..fileio.atomic import read_json, write_text
from ..fileio.store import digest_of
from ..log import logger
from ..workflow import StagedRunner
from ..workflow.config.files import format_config, load_config, merge_options
from ..workflow.config.resolving import plain_config, resolve


@dataclass
class Experiment:
    """One row of the table: a config with at most one swept setting, and its seeds' metrics."""

    name: str
    path: Path
    config: Config
    setting: tuple[str, Any] | None = None
    results: list[dict[str, Any]] = field(default_factory=list)
    failures: int = 0

    @property
    def label(self) -> str:
        return f'{self.name} {self.setting[0]}={self.setting[1]}' if self.setting else self.name


def plan(
    paths: Sequence[Path], vary: Mapping[str, Any] | None, options: Mapping[str, Any] | None
) -> list[Experiment]:
    """Every config is checked here, so that a typing error stops nothing half-way.

    Args:
        vary: Lists of values by dotted key. They take the place of a config's own ``sweep``.
    """
    paths = list(dict.fromkeys(path.resolve() for path in paths))
    experiments = []
    for path in paths:
        sweep = load_config(path).get('sweep')
        swept = vary or ({sweep['key']: sweep['values']} if sweep else {})
        settings = [
            (key, value)
            for key, values in swept.items()
            for value in (values if isinstance(values, list | tuple) else [values])
        ]
        for setting in settings or [None]:  # type: ignore[list-item]
            config = load_config(path)
            config.pop('sweep', None)
            merge_options(config, {**(options or {}), **dict([setting] if setting else [])})
            resolve(config)
            experiments.append(Experiment(_name(path), path, config, setting))
    return experiments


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
    command = [
        'bash',
        shipped('tools') / 'dist_train.sh',
        file,
        str(processes),
        '--work-dir',
        folder,
    ]
    if subprocess.run(command, env={'PYTHON': sys.executable, **os.environ}).returncode:  # type: ignore[arg-type]
        raise TrainingError(f'The run in {folder} failed.')
