"""Lets mmengine's own ``Runner`` start CPU processes, and read the checkpoints that it writes.

It does both before any component of a config is built, so nothing narrower can reach it.
"""

from collections.abc import Callable
from pathlib import Path
from types import ModuleType

import wrapt


def repair_stock_runner(runners: ModuleType) -> None:
    wrapt.wrap_function_wrapper(runners.runner, 'init_dist', _start_on_any_device)
    wrapt.wrap_function_wrapper(runners.runner, '_load_checkpoint', _load_history_too)


def _start_on_any_device(start: Callable, _: None, args: tuple, kwargs: dict) -> None:
    """mmengine always picks a GPU."""
    import torch

    if args == ('pytorch',) and torch.accelerator.device_count() == 0:
        torch.distributed.init_process_group('gloo')
    else:
        start(*args, **kwargs)


def _load_history_too(load: Callable, _: None, args: tuple, kwargs: dict) -> dict:
    from .checkpoints import allowing_log_history, read_checkpoint
    from .legacy_checkpoints import is_legacy_checkpoint

    path = Path(args[0]).expanduser()
    if path.is_file() and is_legacy_checkpoint(path):
        checkpoint = read_checkpoint(path)
    else:
        with allowing_log_history():
            checkpoint = load(*args, **kwargs)
    checkpoint.get('meta', {}).pop('config', None)  # `Runner.resume` would run it as Python
    return checkpoint
