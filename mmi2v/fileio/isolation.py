"""Runs decoding in child processes, so that a file that crashes or hangs costs only itself.

``multiprocessing`` would import the user's main script, and torch with it, into every child.
"""

import os
import pickle
import queue
import signal
import subprocess
import sys
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from ..cores import cores_for_this_rank, is_working_alone, usable_cores
from ..errors import InputError

Heartbeat = Callable[[], object]
Sender = Callable[..., None]

STALL_SECONDS = int(os.environ.get('MMI2V_STALL_SECONDS', '60'))


@dataclass(frozen=True)
class Death:
    """The result of a job whose process ended."""

    reason: str


@dataclass(frozen=True)
class _Message:
    """What a job sends before it ends."""

    values: tuple


def run_isolated[Result](
    function: Callable[..., Result], jobs: Sequence[tuple], receive: Sender | None = None
) -> Iterator[Result | Death]:
    """``function(*job, heartbeat)`` for each job, on all cores and in order.

    A job that doesn't call ``heartbeat`` for ``STALL_SECONDS`` is ended, and yields a ``Death``.
    With ``receive``, a job gets one more argument: a function that calls it in this process.
    """
    cores = cores_for_this_rank() if is_working_alone() else usable_cores()
    workers = [_Worker() for _ in range(cores)]
    idle: queue.LifoQueue[_Worker] = queue.LifoQueue()
    for worker in workers:
        idle.put(worker)

    def run(job: tuple) -> Result | Death:
        worker = idle.get()
        try:
            return worker.call(function, job, receive)
        finally:
            idle.put(worker)

    pool = ThreadPoolExecutor(len(workers))
    try:
        yield from pool.map(run, jobs)
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
        for worker in workers:
            worker.close()


class _Worker:
    """A child that starts on first use, and again after each death."""

    def __init__(self) -> None:
        self._child: subprocess.Popen | None = None
        self._is_closed = False

    def call[Result](
        self, function: Callable[..., Result], job: tuple, receive: Sender | None
    ) -> Result | Death:
        # A second try keeps a sound file from the blame for a child that was killed from outside.
        for _ in range(2):
            if self._is_closed:
                return Death('the scan was stopped')
            child = self._child = self._child or _start_child()
            assert child.stdin and child.stdout
            try:
                pickle.dump((function, job, bool(receive)), child.stdin)
                child.stdin.flush()
                while isinstance(result := pickle.load(child.stdout), _Message) and receive:
                    receive(*result.values)
            except EOFError, BrokenPipeError, pickle.UnpicklingError:
                status = child.wait()
                self._stop()
                if status >= 0:
                    raise RuntimeError(f'A decoding process failed with status {status}.') from None
                if status == -signal.SIGALRM:
                    return Death(f'it hung the decoder for {STALL_SECONDS} s')
                continue
            except BaseException:
                self.close()  # it is in the middle of a job
                raise
            if isinstance(result, Exception):
                raise result
            return result
        return Death(f'it crashed the decoder ({signal.Signals(-status).name})')

    def close(self) -> None:
        self._is_closed = True
        self._stop()

    def _stop(self) -> None:
        child, self._child = self._child, None
        if child:
            with suppress(BrokenPipeError), child:
                child.kill()


def python_command(function: Callable[[], None]) -> list[str]:
    """The command of a child that calls a function of this package."""
    name = function.__name__
    # The parent's module path replaces the child's, where a user's `queue.py` would come first.
    program = f'import sys; sys.path[:] = sys.argv[1:]; from {function.__module__} import {name}'
    paths = map(str, [*sys.path, Path(__file__).parents[2]])
    return [sys.executable, '-c', f'{program}; {name}()', *paths]


def _start_child() -> subprocess.Popen:
    environment = os.environ | {
        'MMI2V_STALL_SECONDS': str(STALL_SECONDS),
        'OPENCV_FOR_THREADS_NUM': '1',
        'OPENBLAS_NUM_THREADS': '1',
    }
    command = python_command(_serve)
    return subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=environment)


def _serve() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent decides when to stop
    signal.signal(signal.SIGALRM, signal.SIG_DFL)
    replies = os.fdopen(os.dup(1), 'wb')
    os.dup2(2, 1)  # decoders print, which must not mix with the replies
    parent = os.getppid()

    def heartbeat() -> None:
        if os.getppid() != parent:
            sys.exit()
        signal.alarm(STALL_SECONDS)  # unhandled, so it ends even a process stuck in C

    def reply(value: object) -> None:
        signal.alarm(0)  # the parent may keep it waiting
        pickle.dump(value, replies, pickle.HIGHEST_PROTOCOL)
        replies.flush()

    def send(*values: object) -> None:
        reply(_Message(values))
        heartbeat()

    with suppress(EOFError, BrokenPipeError):
        while True:
            function, job, sends = pickle.load(sys.stdin.buffer)
            heartbeat()
            try:
                result = function(*job, heartbeat, send) if sends else function(*job, heartbeat)
            except (OSError, InputError) as error:
                result = error
            reply(result)
