"""What a run tells the person who started it."""

import logging
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from tqdm import tqdm


class _StandardError(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        print(self.format(record), file=sys.stderr, flush=True)


logger = logging.getLogger('mmi2v')
logger.addHandler(_StandardError())
logger.setLevel(logging.INFO)
logger.propagate = False


@contextmanager
def also_log_to(path: Path) -> Iterator[None]:
    handler = logging.FileHandler(path, encoding='utf-8', errors='backslashreplace')
    handler.setFormatter(logging.Formatter('%(asctime)s %(message)s'))
    logger.addHandler(handler)
    try:
        yield
    finally:
        logger.removeHandler(handler)
        handler.close()


def progress[T](items: Iterable[T], what: str, total: int) -> Iterable[T]:
    """A progress bar for work that takes more than a moment. Log files get it rarely."""
    return _bar(items, what, total, leave=True)


def counter(what: str) -> tqdm:
    """The same for work of unknown length, to ``update`` inside a ``with`` block."""
    return _bar(None, what, None, leave=False)


def _bar(items: Iterable | None, what: str, total: int | None, leave: bool) -> tqdm:
    from tqdm import tqdm

    return tqdm(
        items,
        desc=what,
        total=total,
        leave=leave,
        position=0,
        delay=2,
        mininterval=0.2 if sys.stderr.isatty() else 20,
        maxinterval=60,
        disable=not logger.isEnabledFor(logging.INFO),
    )
