"""Retrains a work folder in a child process, which keeps its models from one run to the next."""

import json
import subprocess
import threading
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from ..errors import InputError
from ..fileio.isolation import python_command
from ..log import logger
from .trainer import require_own_config, serve_requests


class Progress(NamedTuple):
    """Whether a run is going, its latest line of log, and why the last one failed if it did."""

    is_busy: bool = False
    message: str = ''
    error: str = ''


class Retrainer:
    """The page's end of that process.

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
        """Wait for a run that is going, since the folder lacks its model until that is done."""
        if not (child := self._child):
            return
        try:
            if self.progress.is_busy and child.stdin:
                logger.info('Finishing the retraining. Ctrl+C again leaves it for the next run.')
                child.stdin.close()
                child.wait()
        finally:
            child.kill()

    def _send(self, request: str) -> None:
        if not self._child:
            self._child = subprocess.Popen(
                python_command(serve_requests),
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                start_new_session=True,  # out of reach of Ctrl+C
            )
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
