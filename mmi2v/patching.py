from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager

from torch import nn


@contextmanager
def forwards_replaced(forwards: Mapping[nn.Module, Callable]) -> Iterator[None]:
    """Give some modules another ``forward``, inside this block alone."""
    before = {module: vars(module).get('forward') for module in forwards}
    for module, forward in forwards.items():
        vars(module)['forward'] = forward
    try:
        yield
    finally:
        for module, forward in before.items():
            if forward is None:
                del vars(module)['forward']
            else:
                vars(module)['forward'] = forward
