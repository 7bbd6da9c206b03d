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
        for module, earlier in before.items():
            del vars(module)['forward']
            if earlier:
                vars(module)['forward'] = earlier
