import time
from typing import Any

from mmaction.registry import HOOKS
from mmengine.hooks import Hook

from ...errors import InputError
from ..processes import on_main

_STEPS_BETWEEN_LOOKS = 10  # ranks must agree on the time, which takes a message


@HOOKS.register_module()
class ResumePointHook(Hook):
    """Saves all that an exact resume needs, every ``minutes`` and every ``interval`` steps."""

    priority = 'VERY_LOW'

    def __init__(self, minutes: float = 5.0, interval: int | None = None) -> None:
        if interval is not None and interval < 1:
            raise InputError(f'The checkpoint interval must be 1 or more, not {interval}.')
        self.seconds, self.interval = 60 * minutes, interval
        self._is_due, self._saved = False, time.monotonic()

    def after_train_iter(self, runner: Any, batch_idx: int, **_: Any) -> None:
        step = batch_idx + 1
        if self.interval and step % self.interval == 0:
            self._is_due = True
        elif step % _STEPS_BETWEEN_LOOKS == 0:
            self._is_due |= on_main(lambda: time.monotonic() - self._saved >= self.seconds)
        # Gradients that are still accumulating aren't saved, so wait for their update.
        if self._is_due and runner.optim_wrapper.should_update():
            runner.save_resume_point(step)
            self._is_due, self._saved = False, time.monotonic()
