"""mmengine logs lines for every parameter when it initialises a model or builds an optimiser."""

from collections.abc import Iterator
from contextlib import contextmanager

from mmengine.logging import MMLogger


@contextmanager
def mmengine_silenced() -> Iterator[None]:
    logger = MMLogger.get_current_instance()
    was_disabled, logger.disabled = logger.disabled, True
    try:
        yield
    finally:
        logger.disabled = was_disabled
