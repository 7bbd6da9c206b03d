"""Works out, before any stage starts, whether a training fits its GPU and its shared memory."""

import os
import shutil
from collections import Counter
from contextlib import ExitStack
from typing import NamedTuple

import torch
from torch import Tensor, nn

from ...distributed import rank_and_world
from ...errors import InputError
from ...models import DomainAdaptor
from ...models.recognizers.passes import run_recognizer
from ...models.recognizers.recomputation import blocks_of
from ...models.recognizers.two_stream import streams_of
from ...stages import Stage

_GIB = 2**30
_CHANNELS = dict(rgb=3, flow=2)
_TRIAL_CLIPS = 2  # BatchNorm refuses fewer on the smallest maps
_WORKING_ROOM = 1.2  # for the gradients of activations, and cuDNN's scratch space
_WEIGHT_COPIES = 4  # the weights, their gradients and the optimiser's state
_BATCHES_PER_WORKER = 2  # torch's prefetch_factor


class Activations(NamedTuple):
    """The bytes that a backward pass needs kept, for one clip."""

    everything: float
    between_blocks: float
    largest_block: float


class MemoryPlan(NamedTuple):
    """How a training keeps within its machine."""

    recomputes: bool = False
    workers: int = 0


def plan_memory(stage: Stage, adaptor: DomainAdaptor) -> MemoryPlan:
    return MemoryPlan(needs_recomputation(stage, adaptor), loader_workers(stage, adaptor))


def needs_recomputation(stage: Stage, adaptor: DomainAdaptor) -> bool:
    """``recompute='auto'`` turns it on where a step would not fit the GPU otherwise."""
    setting = stage.settings.recompute
    capacity = gpu_memory()
    if capacity is None or stage.settings.feature_cache:
        return setting is True
    kept = measure_activations(stage, adaptor)
    reads = {name for objective in adaptor.active_objectives().values() for name in objective.reads}
    clips = [_local_clips(stage, branch) for branch in reads]
    weights = _WEIGHT_COPIES * sum(parameter.nbytes for parameter in adaptor.parameters())
    plain = weights + _WORKING_ROOM * kept.everything * sum(clips)
    least = kept.between_blocks * sum(clips) + kept.largest_block * max(clips)
    recomputes = plain > capacity if setting == 'auto' else bool(setting)
    needed = weights + _WORKING_ROOM * least if recomputes else plain
    if needed > capacity:
        raise InputError(
            f'A step of the stage {stage.name!r} needs about {needed / _GIB:.1f} GiB, and the GPU '
            f'has {capacity / _GIB:.1f}. Use more GPUs, --amp, or a smaller global_batch_size.'
        )
    return recomputes


def gpu_memory() -> int | None:
    return torch.cuda.mem_get_info()[1] if torch.cuda.is_available() else None


def measure_activations(stage: Stage, adaptor: DomainAdaptor) -> Activations:
    """By a pass of blank clips, which moves BatchNorm's statistics: give it a spare adaptor."""
    recognizer = adaptor.recognizer
    recognizer.train()
    seen = {parameter.untyped_storage().data_ptr() for parameter in recognizer.parameters()}
    sizes: Counter[nn.Module | None] = Counter()
    running: list[nn.Module | None] = [None]

    def count(tensor: Tensor) -> Tensor:
        storage = tensor.untyped_storage()
        if storage.data_ptr() not in seen:
            seen.add(storage.data_ptr())
            sizes[running[-1]] += storage.nbytes()
        return tensor.detach()

    def enter(block: nn.Module, inputs: tuple) -> None:
        sizes[None] += sum(part.nbytes for part in inputs if isinstance(part, Tensor))
        running.append(block)

    def leave(*_: object) -> None:
        running.pop()

    device = next(recognizer.parameters()).device
    shape = (_TRIAL_CLIPS, 1, stage.model.clip.frames, *stage.model.clip.height_width)
    with ExitStack() as held:
        for block in blocks_of(recognizer):
            held.enter_context(block.register_forward_pre_hook(enter))
            held.enter_context(block.register_forward_hook(leave))
        held.enter_context(torch.autograd.graph.saved_tensors_hooks(count, lambda tensor: tensor))
        held.enter_context(torch.autocast(device.type, adaptor.autocast, bool(adaptor.autocast)))
        passes = [
            run_recognizer(stream, torch.zeros(*shape, _CHANNELS[name], device=device))
            for name, stream in streams_of(recognizer).items()
        ]
    del passes  # held until here, so that no address was used twice
    between = sizes.pop(None, 0)
    parts = sizes.total() + between, between, max(sizes.values(), default=0)
    return Activations(*(part / _TRIAL_CLIPS for part in parts))


def loader_workers(stage: Stage, adaptor: DomainAdaptor) -> int:
    """As many as the stage wants and ``/dev/shm`` has room for. Batches wait there."""
    wanted = stage.model.workers
    if not wanted or stage.settings.feature_cache:
        return wanted
    height, width = stage.model.clip.height_width
    channels = sum(_CHANNELS[name] for name in streams_of(adaptor.recognizer))
    clips = sum(_local_clips(stage, branch) for branch in adaptor.needed_branches())
    batch = clips * stage.model.clip.frames * height * width * channels
    each = batch * _BATCHES_PER_WORKER * int(os.environ.get('LOCAL_WORLD_SIZE', 1))
    room = shared_memory()
    fitting = min(wanted, room // each)
    if not fitting or (fitting < wanted and stage.settings.num_workers is not None):
        raise InputError(
            f'The loaders of the stage {stage.name!r} need {wanted * each / _GIB:.2f} GiB in '
            f'/dev/shm, which has {room / _GIB:.2f}. Start Docker with --shm-size or --ipc=host, '
            f'or set num_workers={fitting}.'
        )
    return fitting


def shared_memory() -> int:
    return shutil.disk_usage('/dev/shm').free


def _local_clips(stage: Stage, branch: str) -> int:
    """The most that one rank loads in a step. A mixed branch counts as the largest."""
    settings = stage.settings
    names = [settings.branches[branch].samples] if branch in settings.branches else settings.samples
    total = max(settings.samples[name].global_batch_size for name in names)
    return -(-total // rank_and_world()[1])
