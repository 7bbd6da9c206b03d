"""Starts the processes of a run, and lets one of them do work that all wait for."""

import os
import subprocess
import threading
import time
from collections.abc import Callable
from datetime import timedelta
from functools import cache
from typing import cast

import torch
import torch.distributed as dist
from mmengine.dist import init_dist
from torch import nn

from ..distributed import rank_and_world
from ..errors import InputError, TrainingError, require_choice


def start_processes(launcher: str, dist_cfg: dict) -> None:
    require_choice('launcher', launcher, ('none', 'pytorch', 'slurm', 'mpi'))
    if launcher == 'none' or dist.is_initialized():
        return
    if launcher == 'pytorch':
        threading.Thread(target=_exit_with_launcher, args=(os.getppid(),), daemon=True).start()
    if torch.cuda.is_available():
        local = int(os.environ.get('LOCAL_WORLD_SIZE', 1))
        gpus = torch.cuda.device_count()
        if local > gpus:
            raise InputError(f'{local} processes were started, but this machine has {gpus} GPUs.')
        init_dist(launcher, **{'backend': 'nccl', **dist_cfg})
        return
    # mmengine's own start always picks a GPU.
    if launcher != 'pytorch':
        _adopt_scheduler_variables(launcher)
    dist.init_process_group('gloo')


def is_main() -> bool:
    return rank_and_world()[0] == 0


def on_main[T](work: Callable[[], T]) -> T:
    """Do ``work`` on rank 0. Every rank gets its result, or raises its error."""
    return _share(work, is_main())[0]


def on_each_node[T](work: Callable[[], T]) -> T | None:
    """Do ``work`` on one rank of each machine, since a cache may be on a local disk.

    The other ranks wait for it, and get ``None``.
    """
    results: list[T] = []
    _share(lambda: results.append(work()), int(os.environ.get('LOCAL_RANK', 0)) == 0)
    return results[0] if results else None


def from_every_rank[T](work: Callable[[], T]) -> list[T]:
    """Do ``work`` on all ranks. Each gets all results, or raises the first error."""
    return _share(work, True)


def from_all_ranks[T](value: T) -> list[T]:
    values = [value] * rank_and_world()[1]
    if len(values) > 1:
        dist.all_gather_object(values, value, group=_patient_group())
    return values


def broadcast_buffers(model: nn.Module) -> None:
    """Give all ranks rank 0's BatchNorm statistics."""
    if rank_and_world()[1] > 1:
        for buffer in model.buffers():
            dist.broadcast(buffer, 0)


def _share(work: Callable[[], object], does_it: bool) -> list:
    if rank_and_world()[1] == 1:
        return [work()]
    try:
        outcome: object = work() if does_it else None
    except (InputError, TrainingError, OSError) as error:
        outcome = error
    outcomes = from_all_ranks(outcome)
    for outcome in outcomes:
        if isinstance(outcome, Exception):
            raise outcome
    return outcomes


@cache
def _patient_group() -> dist.ProcessGroup:
    """Decoding a data set outlasts the usual time limit. A dead peer still shows at once."""
    return cast(dist.ProcessGroup, dist.new_group(backend='gloo', timeout=timedelta(days=7)))


def _exit_with_launcher(launcher_pid: int) -> None:
    """torchrun gives ranks their own sessions, so they would outlive it if it were killed."""
    while os.getppid() == launcher_pid:
        time.sleep(0.2)
    os._exit(1)


def _adopt_scheduler_variables(launcher: str) -> None:
    names = {
        'slurm': ('SLURM_PROCID', 'SLURM_NTASKS', 'SLURM_LOCALID'),
        'mpi': ('OMPI_COMM_WORLD_RANK', 'OMPI_COMM_WORLD_SIZE', 'OMPI_COMM_WORLD_LOCAL_RANK'),
    }[launcher]
    for ours, theirs in zip(('RANK', 'WORLD_SIZE', 'LOCAL_RANK'), names, strict=True):
        os.environ[ours] = os.environ[theirs]
    os.environ.setdefault('MASTER_PORT', '29500')
    if launcher == 'slurm' and 'MASTER_ADDR' not in os.environ:
        command = ['scontrol', 'show', 'hostname', os.environ['SLURM_NODELIST']]
        os.environ['MASTER_ADDR'] = subprocess.check_output(command, text=True).split()[0]
