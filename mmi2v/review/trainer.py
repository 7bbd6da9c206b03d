"""The process that retrains for the page. It reads requests, and writes its log and results."""

import importlib
import json
import logging
import os
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from ..errors import InputError, TrainingError, explained
from ..fileio.added_classes import added_classes
from ..fileio.keeping import is_as_written
from ..log import logger

if TYPE_CHECKING:
    from ..stages.model import SharedParts
    from ..workflow import StagedRunner


def require_own_config(folder: Path) -> None:
    """A config is a program that names files to read and write, and folders get sent around."""
    path = folder / 'config.py'
    # An export's config is written here too, but from settings that may have been sent.
    if not is_as_written(path) or not path.read_bytes().startswith(b'# format_version:'):
        raise InputError(
            f'{path} is not as your own mmi2v wrote it, so the page will not run '
            'it. Your labels are saved. Run `mmi2v adapt SOURCE TARGET` once with this folder as '
            '--out, and retraining works from then on.'
        )


class _Forwarder(logging.Handler):
    def __init__(self, reply: Callable[[str, str], None]) -> None:
        super().__init__()
        self._reply = reply

    def emit(self, record: logging.LogRecord) -> None:
        self._reply('log', record.getMessage())


def serve_requests() -> None:
    """It ends when its parent has, once the run that is going is done."""
    replies = os.fdopen(os.dup(1), 'wb', buffering=0)
    os.dup2(2, 1)  # libraries print, which must not mix with the replies

    def reply(kind: str, text: str) -> None:
        with suppress(BrokenPipeError):
            replies.write(f'{json.dumps([kind, text])}\n'.encode())

    logger.addHandler(_Forwarder(reply))
    for request, folder, modules in map(json.loads, sys.stdin):
        error = ''
        try:
            runner = _runner(Path(folder), modules)
            if request == 'train':
                runner.train()
            else:
                runner.warm_up()
        except (InputError, TrainingError, OSError) as cause:
            error = str(cause)
        if request == 'train':
            reply('done', error)


def _runner(folder: Path, modules: Sequence[str]) -> StagedRunner:
    from ..workflow import StagedRunner
    from ..workflow.config.files import load_config

    for module in modules:
        with explained(f'--import {module}'):
            importlib.import_module(module)
    require_own_config(folder)
    config = load_config(folder / 'config.py')
    config.work_dir = str(folder)
    return StagedRunner(config, shared=_shared_parts(config.text, *added_classes(folder, ())))


@lru_cache(maxsize=1)
def _shared_parts(*_settings: str) -> SharedParts:
    """New ones for other settings or classes, since the old ones would only take up memory."""
    from ..stages.model import SharedParts

    return SharedParts()
