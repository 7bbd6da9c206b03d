import time
from datetime import timedelta
from typing import Any

from mmaction.registry import HOOKS
from mmengine.hooks import Hook

from ...log import logger


@HOOKS.register_module()
class ProgressHook(Hook):
    """Logs the latest values every ``interval`` steps or ``seconds``, whichever comes first."""

    priority = 'LOW'

    def __init__(self, interval: int = 1000, seconds: float = 15.0) -> None:
        self.interval, self.seconds = interval, seconds
        self._started: float | None = None

    def before_train_iter(self, runner: Any, batch_idx: int, **_: Any) -> None:
        if self._started is not None:
            return
        # Not in `before_train`, after which the features may still have to be encoded.
        self._started = self._printed = time.monotonic()
        self._first_step = self._printed_step = runner.iter
        self._sent = len(runner.train_loop.monitor.history)

    def after_train_iter(self, runner: Any, batch_idx: int, **_: Any) -> None:
        history, step, now = runner.train_loop.monitor.history, batch_idx + 1, time.monotonic()
        for record in history[self._sent :]:
            runner.visualizer.add_scalars(record, step=int(record['step']))
        self._sent = len(history)
        is_due = step - self._printed_step >= self.interval or now - self._printed >= self.seconds
        if self._started is None or not history or not (is_due or step == runner.max_iters):
            return
        left = (now - self._started) / (step - self._first_step) * (runner.max_iters - step)
        values = (f'{key} {value:.3g}' for key, value in history[-1].items() if key != 'step')
        place = f'{runner.stage.name} {step}/{runner.max_iters}'
        logger.info(f'{place}  {timedelta(seconds=round(left))} left  {"  ".join(values)}')
        self._printed, self._printed_step = now, step
