"""Retrains a work folder in a child process, which keeps its models from one run to the next."""

import importlib
import json
import logging
import os
import subprocess
import sys
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from ..errors import InputError, TrainingError, explained
from ..fileio.isolation import python_command
from ..fileio.keeping import is_as_written
from ..log import logger


class Progress(NamedTuple):
    """Whether a run is going, its latest line of log, and why the last one failed if it did."""

    is_busy: bool = False
    message: str = ''
    error: str = ''


class Retrainer:
    """The parent's end.

    Args:
        modules: The user's own, which register parts of the model.
    """

    def __init__(self, folder: Path, modules: Sequence[str] = ()) -> None:
        self.progress = Progress()
        self._folder = folder
        self._modules = modules
        self._lock = threading.Lock()
        self._child: subprocess.Popen | None = None
        self._unanswered = 0

    def warm_up(self) -> None:
        """Import torch and build the models while a person is still labelling."""
        with self._lock, suppress(InputError):
            require_own_config(self._folder)
            self._send('warm up')

    def retrain(self) -> None:
        """Start a run, or have one more follow the one that is going."""
        with self._lock:
            if not self._unanswered:
                require_own_config(self._folder)
                self.progress = Progress(True, 'Loading the model')
            if self._unanswered < 2:
                self._unanswered += 1
                self._send('train')

    def close(self) -> None:
        """A run that is cut short goes on from there the next time."""
        if child := self._child:
            child.kill()
            child.wait()

    def _send(self, request: str) -> None:
        if not self._child:
            pipe = subprocess.PIPE
            self._child = subprocess.Popen(python_command(_serve), stdin=pipe, stdout=pipe)
            threading.Thread(target=self._listen, args=[self._child], daemon=True).start()
        assert self._child.stdin
        with suppress(BrokenPipeError):  # the listener tells of its end
            line = json.dumps([request, str(self._folder), self._modules])
            self._child.stdin.write(f'{line}\n'.encode())
            self._child.stdin.flush()

    def _listen(self, child: subprocess.Popen) -> None:
        assert child.stdout
        for line in child.stdout:
            kind, text = json.loads(line)
            with self._lock:
                if kind == 'done':
                    self._unanswered -= 1
                    self.progress = Progress(self._unanswered > 0, error=text)
                elif self._unanswered:
                    self.progress = Progress(True, text)
        status = child.wait()
        with self._lock:
            if self._unanswered:
                error = f'Retraining ended with status {status}. The terminal may say why.'
                self.progress = Progress(error=error)
            self._child = None
            self._unanswered = 0


def require_own_config(folder: Path) -> None:
    """A config is a program that names files to read and write, and folders get sent around."""
    if not is_as_written(folder / 'config.py'):
        raise InputError(
            f'{folder / "config.py"} is not as your own mmi2v wrote it, so the page will not run '
            'it. Your labels are saved. Run `mmi2v adapt SOURCE TARGET` once with this folder as '
            '--out, and retraining works from then on.'
        )


class _Forwarder(logging.Handler):
    def __init__(self, reply: Callable[[str, str], None]) -> None:
        super().__init__()
        self._reply = reply

    def emit(self, record: logging.LogRecord) -> None:
        self._reply('log', record.getMessage())


def _serve() -> None:
    """The child's end. It stops when its parent has, after the run that is going."""
    replies = os.fdopen(os.dup(1), 'wb', buffering=0)
    os.dup2(2, 1)  # libraries print, which must not mix with the replies

    def reply(kind: str, text: str) -> None:
        with suppress(BrokenPipeError):
            replies.write(f'{json.dumps([kind, text])}\n'.encode())

    with suppress(KeyboardInterrupt):
        from ..stages.model import SharedParts
        from ..workflow import StagedRunner
        from ..workflow.config.files import load_config

        logger.addHandler(_Forwarder(reply))
        shared = SharedParts()
        for request, folder, modules in map(json.loads, sys.stdin):
            error = ''
            try:
                for module in modules:
                    with explained(f'--import {module}'):
                        importlib.import_module(module)
                require_own_config(Path(folder))
                config = load_config(Path(folder, 'config.py'))
                config.work_dir = folder
                runner = StagedRunner(config, shared=shared)
                if request == 'train':
                    runner.train()
                else:
                    runner.warm_up()
            except (InputError, TrainingError, OSError) as cause:
                error = str(cause)
            if request == 'train':
                reply('done', error)
