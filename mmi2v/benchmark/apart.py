"""Runs the stock side in a process of its own, so that neither side's heap helps the other."""

import logging
import multiprocessing
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack, contextmanager

from mmengine.registry import init_default_scope

from ..acceleration.allocator import keeping_freed_memory
from .timing import seconds

_prepared: list[Callable[[], object]] = []
_UNTIL_EXIT = ExitStack()


def start_quietly() -> None:
    init_default_scope('mmaction')
    logging.disable(logging.WARNING)  # stock transforms log deprecations


@contextmanager
def apart(
    keeps_memory: bool, prepare: Callable[..., Callable], *arguments: object
) -> Iterator[Callable[[], object]]:
    """``prepare(*arguments)`` runs there once. What it returns runs there on each call."""
    with ProcessPoolExecutor(1, multiprocessing.get_context('spawn')) as process:
        process.submit(_prepare, keeps_memory, prepare, arguments).result()
        yield lambda: process.submit(_work).result()


def _prepare(keeps_memory: bool, prepare: Callable[..., Callable], arguments: tuple) -> None:
    multiprocessing.set_start_method('fork', force=True)  # for loaders, as mmengine chooses
    start_quietly()
    if keeps_memory:
        _UNTIL_EXIT.enter_context(keeping_freed_memory())
    _prepared.append(prepare(*arguments))


def _work() -> None:
    seconds(_prepared[0])  # which waits for a GPU
