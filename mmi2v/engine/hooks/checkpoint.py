from typing import Any

from mmaction.registry import HOOKS
from mmengine.hooks import Hook

from ...errors import InputError


@HOOKS.register_module()
class ResumePointHook(Hook):
    """Every ``interval`` steps, saves all that an exact resume needs over the last such file."""

    priority = 'VERY_LOW'

    def __init__(self, interval: int = 200) -> None:
        if interval < 1:
            raise InputError(f'The checkpoint interval must be 1 or more, not {interval}.')
        self.interval = interval
        self._is_due = False

    def after_train_iter(self, runner: Any, batch_idx: int, **_: Any) -> None:
        step = batch_idx + 1
        self._is_due |= step % self.interval == 0 or step == runner.max_iters
        # Gradients that are still accumulating aren't saved, so wait for their update.
        if self._is_due and runner.optim_wrapper.should_update():
            runner.save_resume_point(step)
            self._is_due = False
