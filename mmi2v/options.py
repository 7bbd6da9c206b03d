"""Command-line arguments that several entry points share."""

import argparse
import os
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from mmengine.config import Config


class KeyValues(argparse.Action):
    """mmengine's ``DictAction``, imported only when it is used. Repeats add up."""

    def __call__(
        self,
        parser: argparse.ArgumentParser,
        namespace: argparse.Namespace,
        values: Sequence | None,
        option: str | None = None,
    ) -> None:
        from mmengine.config import DictAction

        if malformed := [value for value in values or () if '=' not in value]:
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


def config_from_arguments(given: argparse.Namespace) -> Config:
    """The config with ``--cfg-options``, the launcher and the work folder filled in."""
    from .workflow.config.files import load_config, merge_options
    from .workflow.work_folder import MARKER

    os.environ.setdefault('LOCAL_RANK', str(given.local_rank))
    path = Path(given.config)
    config = load_config(path)
    merge_options(config, given.cfg_options)
    is_in_its_run = path.name == 'config.py' and path.with_name(MARKER).exists()
    default = path.parent if is_in_its_run else Path('work_dirs', path.parent.name, path.stem)
    config.work_dir = given.work_dir or config.get('work_dir') or str(default)
    config.launcher = given.launcher
    return config


def is_plain(config: Config) -> bool:
    """Whether it is a config for mmengine's own ``Runner``."""
    return 'runner_type' not in config and 'train_dataloader' in config
