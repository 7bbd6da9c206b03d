import warnings

from mmaction.registry import MODEL_WRAPPERS
from mmengine.model import MMDistributedDataParallel, is_model_wrapper
from torch import nn


@MODEL_WRAPPERS.register_module()
class AnyDeviceDataParallel(MMDistributedDataParallel):
    """mmengine's wrapper for several processes, on GPUs or on CPUs, set as objectives need it.

    Example:
        ``model_wrapper_cfg = dict(type='mmaction.AnyDeviceDataParallel')``
    """

    def __init__(self, module: nn.Module, device_ids: list[int] | None = None) -> None:
        with warnings.catch_warnings():
            # Its successor is too new for the oldest torch that we support.
            warnings.filterwarnings('ignore', '`broadcast_buffers` is deprecated')
            super().__init__(
                module=module,
                device_ids=None if next(module.parameters()).is_cpu else device_ids,
                broadcast_buffers=False,
                # A warm start leaves parts unused. This also keeps the gradient buckets in one
                # order, without which a resumed run would round differently.
                find_unused_parameters=True,
            )


def unwrapped(model: nn.Module) -> nn.Module:
    return model.get_submodule('module') if is_model_wrapper(model) else model
