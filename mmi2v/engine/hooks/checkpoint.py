import time
from typing import Protocol, runtime_checkable

from mmaction.registry import HOOKS
from mmengine.hooks import Hook
from mmengine.runner import Runner

from ...errors import InputError
from ..processes import on_main

_STEPS_BETWEEN_LOOKS = 10  # ranks must agree on the time, which takes a message


@runtime_checkable
class ResumesExactly(Protocol):
    def save_resume_point(self, step: int) -> None: ...


@HOOKS.register_module()
class ResumePointHook(Hook):
    """A saver of all that an exact resume needs, every ``minutes`` and ``interval`` steps."""

    priority = 'VERY_LOW'

    def __init__(self, minutes: float = 5.0, interval: int | None = None) -> None:
        if interval is not None and interval < 1:
            raise InputError(f'The checkpoint interval must be 1 or more, not {interval}.')
        self.seconds = 60 * minutes
        self.interval = interval
        self._is_due = False
        self._saved = time.monotonic()

    def before_run(self, runner: Runner) -> None:
        if not isinstance(runner, ResumesExactly):
            raise InputError(
                "ResumePointHook needs runner_type='StagedRunner'. With mmengine's Runner, use "
                'CheckpointHook.'
            )

    def after_train_iter(self, runner: Runner, batch_idx: int, **_: object) -> None:
        step = runner.iter + 1
        if self.interval and step % self.interval == 0:
            self._is_due = True
        elif step % _STEPS_BETWEEN_LOOKS == 0:
            self._is_due |= on_main(lambda: time.monotonic() - self._saved >= self.seconds)
        # Gradients that are still accumulating aren't saved, so wait for their update.
        if self._is_due and runner.optim_wrapper.should_update():
            runner.save_resume_point(step)
            self._is_due = False
            self._saved = time.monotonic()
