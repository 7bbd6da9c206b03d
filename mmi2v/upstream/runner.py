"""mmengine's Runner, without the parts that fail on a CPU or make a run depend on its launch."""

import os
import uuid
import warnings
from typing import Any

import torch
from mmengine.device import get_device
from mmengine.model import MMDistributedDataParallel, revert_sync_batchnorm
from mmengine.runner import Runner
from torch import nn


class RepairedRunner(Runner):
    def __init__(self, **settings: Any) -> None:
        # Runners built in the same second would share their logger, message hub and visualizer.
        super().__init__(experiment_name=uuid.uuid4().hex, **settings)

    def wrap_model(self, model_wrapper_cfg: Any, model: nn.Module) -> nn.Module:
        """The stock wrapper always names a GPU, and SyncBN is refused without one."""
        model = model.to(get_device())
        on_gpu = get_device() == 'cuda'
        if not (self.distributed and on_gpu):
            model = revert_sync_batchnorm(model)
        if not self.distributed:
            return model
        # Its successor is too new for the oldest torch that we support.
        warnings.filterwarnings('ignore', '`broadcast_buffers` is deprecated')
        return MMDistributedDataParallel(
            module=model,
            device_ids=[torch.cuda.current_device()] if on_gpu else None,
            broadcast_buffers=False,
            # A warm start leaves parts unused. This also keeps the gradient buckets in one
            # order, without which a resumed run would round differently.
            find_unused_parameters=True,
        )

    def setup_env(self, env_cfg: dict) -> None:
        """The stock set-up leaves OMP_NUM_THREADS=1 behind for every later child process."""
        before = dict(os.environ)
        with warnings.catch_warnings():
            warnings.filterwarnings('ignore', 'Setting (OMP|MKL)_NUM_THREADS')
            super().setup_env(env_cfg)
        for name in ('OMP_NUM_THREADS', 'MKL_NUM_THREADS'):
            if name not in before:
                os.environ.pop(name, None)

    def register_default_hooks(self, hooks: dict | None = None) -> None:
        """Only those named: the stock checkpoint hook can destroy the last good file."""
        for hook in (hooks or {}).values():
            if hook is not None:
                self.register_hook(hook)

    def _log_env(self, env_cfg: dict) -> None:
        """Skipped: it starts a compiler for every stage."""

    def dump_config(self) -> None:
        """Skipped: it sorts keys, which would reorder the stages."""
