"""Command-line arguments that several entry points share."""

import argparse
import os
from pathlib import Path
from typing import Any


class KeyValues(argparse.Action):
    """mmengine's ``DictAction``, imported only when it is used. Repeats add up."""

    def __call__(self, parser: Any, namespace: Any, values: Any, option: Any = None) -> None:
        from mmengine.config import DictAction

        if malformed := [value for value in values if '=' not in value]:
            parser.error(f'{option} takes KEY=VALUE, not {malformed[0]!r}')
        try:
            DictAction([option], self.dest)(parser, namespace, values)
        except AssertionError as error:
            parser.error(f'{option}: {error}')


def add_cfg_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        '--cfg-options',
        nargs='+',
        action=KeyValues,
        metavar='KEY=VALUE',
        help='settings by dotted path, such as clip.size=168',
    )


def add_run_arguments(parser: argparse.ArgumentParser) -> None:
    """Those that mmaction2's ``train.py`` and ``test.py`` both have."""
    parser.add_argument('--work-dir', help='default: work_dirs/ and the name of the config')
    add_cfg_options(parser)
    parser.add_argument('--launcher', choices=['none', 'pytorch', 'slurm', 'mpi'], default='none')
    parser.add_argument('--local_rank', '--local-rank', type=int, default=0)


def config_from_arguments(given: argparse.Namespace) -> Any:
    """The config with ``--cfg-options``, the launcher and the work folder filled in."""
    from .engine.config.files import load_config, merge_options
    from .engine.work_folder import LOCK_FILE

    os.environ.setdefault('LOCAL_RANK', str(given.local_rank))
    config, path = load_config(given.config), Path(given.config)
    merge_options(config, given.cfg_options)
    is_in_its_run = path.name == 'config.py' and path.with_name(LOCK_FILE).exists()
    default = path.parent if is_in_its_run else Path('work_dirs', path.parent.name, path.stem)
    config.work_dir = given.work_dir or config.get('work_dir') or str(default)
    config.launcher = given.launcher
    return config
