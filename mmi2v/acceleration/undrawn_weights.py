"""Drawing a ViT's random weights takes over a second, which is lost when a checkpoint follows."""

from collections.abc import Callable

from torch import nn
from torch.overrides import TorchFunctionMode

_DRAWS = (nn.init.kaiming_uniform_, nn.init.normal_, nn.init.uniform_)


class UndrawnWeights(TorchFunctionMode):
    """A context in which new layers' parameters hold whatever was in memory."""

    def __torch_function__(
        self, func: Callable, types: object, args: tuple = (), kwargs: dict | None = None
    ) -> object:
        kwargs = kwargs or {}
        if func in _DRAWS and isinstance(kwargs.get('tensor'), nn.Parameter):
            return kwargs['tensor']
        return func(*args, **kwargs)
