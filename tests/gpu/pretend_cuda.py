"""A stand-in for CUDA: the maths runs on the CPU, and CUDA's rules about devices are enforced.

A tensor is "on the GPU" if its storage has been marked so. Call ``install`` before importing mmi2v.
"""

import os
import sys
import threading

import torch
import torch.distributed as dist
from torch import Tensor
from torch.overrides import TorchFunctionMode
from torch.utils._pytree import tree_leaves

GPU = torch.device('cuda', int(os.environ.get('LOCAL_RANK', 0)))
MEMORY = 24 * 2**30
OWNER = os.getpid()
UNCHECKED = {'__set__', 'backward', '_parse_to', '_has_compatible_shallow_copy_type', 'copy_'}


class DeviceError(BaseException):
    """No handler of the product's may swallow it."""


def is_on_gpu(tensor):
    with torch._C.DisableTorchFunction():
        is_dense = tensor.layout == torch.strided and not tensor.is_meta
        return is_dense and getattr(tensor.untyped_storage(), 'on_gpu', False)


def put_on_gpu(values):
    if os.getpid() != OWNER:
        raise DeviceError('A forked process used CUDA.')
    with torch._C.DisableTorchFunction():
        for tensor in tensors_in(values):
            tensor.untyped_storage().on_gpu = True
    return values


def tensors_in(values):
    return [value for value in tree_leaves(values) if isinstance(value, Tensor)]


def names_gpu(device):
    return isinstance(device, int) or str(device).startswith('cuda')


def read_attribute(getter, tensor):
    attribute = getattr(getter.__self__, '__name__', '')
    pretended = dict(device=GPU, is_cuda=True, is_cpu=False)
    if not is_on_gpu(tensor):
        return getter(tensor)
    if attribute in pretended:
        return pretended[attribute]
    return put_on_gpu(getter(tensor)) if attribute == 'grad' else getter(tensor)


def move(name, tensor, args, kwargs):
    """``to``, ``cpu`` and ``cuda``."""
    args = list(args)
    to_gpu = is_on_gpu(tensor)
    device = kwargs.pop('device', None)
    if name != 'to':
        device, args = name, []
    elif args and isinstance(args[0], Tensor):
        to_gpu = is_on_gpu(args[0])
    elif args and not isinstance(args[0], torch.dtype):
        device = args.pop(0)
    if device is not None:
        to_gpu = names_gpu(device)
        args.insert(0, 'cpu' if to_gpu else device)
    moved = tensor.to(*args, **kwargs)
    if to_gpu != is_on_gpu(tensor):
        moved = moved.clone()
    return put_on_gpu(moved) if to_gpu else moved


def check_devices(name, function, tensors):
    """For a call that has a tensor on the GPU. Indices and scalars may stay on the host."""
    if name in ('numpy', '__array__') or 'mkldnn' in str(function):
        raise DeviceError(f'{name} got a tensor on the GPU.')
    on_host = [tensor for tensor in tensors if not is_on_gpu(tensor)]
    if name in ('__getitem__', '__setitem__'):
        is_wrong = not is_on_gpu(tensors[0]) and any(t.ndim and is_on_gpu(t) for t in tensors)
    elif name in ('cat', 'stack'):
        is_wrong = bool(on_host)
    else:
        is_wrong = any(tensor.ndim and tensor.numel() for tensor in on_host)
    if is_wrong:
        raise DeviceError(f'{name} got tensors on both devices.')


class PretendCuda(TorchFunctionMode):
    def __torch_function__(self, function, types, args=(), kwargs=None):
        kwargs = dict(kwargs or {})
        name = getattr(function, '__name__', '')
        if name == '__get__':
            return read_attribute(function, args[0])
        if name in UNCHECKED:
            return function(*args, **kwargs)
        if name in ('to', 'cpu', 'cuda'):
            return move(name, args[0], args[1:], kwargs)
        tensors = tensors_in((args, kwargs))
        stays_on_gpu = any(map(is_on_gpu, tensors))
        if stays_on_gpu:
            check_devices(name, function, tensors)
        if name == '__getitem__':
            stays_on_gpu = is_on_gpu(args[0])
        if kwargs.get('device') is not None:
            stays_on_gpu = names_gpu(kwargs['device'])
            kwargs['device'] = 'cpu' if stays_on_gpu else kwargs['device']
        result = function(*args, **kwargs)
        return put_on_gpu(result) if stays_on_gpu else result


def like_nccl(collective):
    def checked(tensor, *args, **kwargs):
        if not is_on_gpu(tensor) or not tensor.is_contiguous():
            raise DeviceError(
                f'NCCL needs a contiguous tensor on the GPU for {collective.__name__}.'
            )
        with torch._C.DisableTorchFunction():
            return collective(tensor, *args, **kwargs)

    return checked


class HalfPrecision(torch.autocast):
    def __init__(self, device_type, dtype=None, enabled=True, cache_enabled=None):
        super().__init__('cpu', torch.bfloat16, enabled, cache_enabled)


class LocalSyncBatchNorm:
    """Its kernels exist for CUDA alone."""

    @staticmethod
    def apply(x, weight, bias, mean, variance, eps, momentum, *_):
        return torch.nn.functional.batch_norm(x, mean, variance, weight, bias, True, momentum, eps)


def install():
    # These look at the real machine as they are imported.
    import mmengine.device.utils
    import mmengine.dist.dist
    import mmengine.runner
    import timm.layers  # noqa: F401
    import torch._dynamo

    mmengine.device.utils.DEVICE = 'cuda'
    mmengine.dist.dist.get_comm_device = lambda group=None: GPU
    answers = dict(
        is_available=True,
        device_count=8,
        current_device=GPU.index,
        get_device_name='Pretend GPU',
        mem_get_info=(MEMORY, MEMORY),
        is_current_stream_capturing=False,
        is_bf16_supported=True,
        **dict.fromkeys(('set_device', 'manual_seed_all', 'synchronize', '_lazy_init')),
    )
    for name, answer in answers.items():
        setattr(torch.cuda, name, lambda *_, answer=answer, **__: answer)
    for name in filter(lambda name: name.endswith('health_check'), dir(torch.optim.Optimizer)):
        setattr(torch.optim.Optimizer, name, lambda self: None)
    for name in ('sgd', 'adam'):
        sys.modules[f'torch.optim.{name}']._default_to_fused_or_foreach = lambda *_, **__: (0, 0)
    torch.autocast = HalfPrecision
    torch.nn.modules.batchnorm.sync_batch_norm = LocalSyncBatchNorm

    start_group = dist.init_process_group
    dist.init_process_group = lambda backend=None, **options: start_group('gloo', **options)
    dist.all_reduce = like_nccl(dist.all_reduce)
    dist.broadcast = like_nccl(dist.broadcast)

    run_thread = threading.Thread.run

    def run_pretending(thread):
        with PretendCuda():
            run_thread(thread)

    threading.Thread.run = run_pretending
    PretendCuda().__enter__()
