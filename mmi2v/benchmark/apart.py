"""Runs the stock side in a process of its own, so that neither side's heap helps the other."""

import logging
import multiprocessing
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager

from mmengine.registry import init_default_scope

from .timing import seconds

_prepared: list[Callable[[], object]] = []


def start_quietly() -> None:
    init_default_scope('mmaction')
    logging.disable(logging.WARNING)  # stock transforms log deprecations


@contextmanager
def apart(prepare: Callable[..., Callable], *arguments: object) -> Iterator[Callable[[], object]]:
    """``prepare(*arguments)`` runs there once. What it returns runs there on each call."""
    with ProcessPoolExecutor(1, multiprocessing.get_context('spawn')) as process:
        process.submit(_prepare, prepare, arguments).result()
        yield lambda: process.submit(_work).result()


def _prepare(prepare: Callable[..., Callable], arguments: tuple) -> None:
    multiprocessing.set_start_method('fork', force=True)  # for loaders, as mmengine chooses
    start_quietly()
    _prepared.append(prepare(*arguments))


def _work() -> None:
    seconds(_prepared[0])  # which waits for a GPU
