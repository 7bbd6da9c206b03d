import time
from datetime import timedelta

from mmaction.registry import HOOKS
from mmengine.hooks import Hook
from mmengine.runner import Runner

from ...errors import InputError
from ...log import logger
from ..loop import SemiSupervisedTrainLoop


@HOOKS.register_module()
class ProgressHook(Hook):
    """A log line every ``interval`` steps or ``seconds``, for which no step waits on a GPU.

    Every record of the loop's history also goes to the visualizer's back ends.
    """

    priority = 'LOW'

    def __init__(self, interval: int = 1000, seconds: float = 15.0) -> None:
        self.interval = interval
        self.seconds = seconds

    def before_train(self, runner: Runner) -> None:
        if not isinstance(runner.train_loop, SemiSupervisedTrainLoop):
            raise InputError('ProgressHook needs SemiSupervisedTrainLoop. Use LoggerHook here.')
        self._started = self._printed = time.monotonic()
        self._first_step = self._printed_step = runner.iter
        self._sent = len(runner.train_loop.monitor.history)

    def after_train_iter(self, runner: Runner, batch_idx: int, **_: object) -> None:
        history = runner.train_loop.monitor.history
        for record in history[self._sent :]:
            runner.visualizer.add_scalars(_values(record), step=int(record['step']))
        self._sent = len(history)
        step = runner.iter + 1
        now = time.monotonic()
        is_due = step - self._printed_step >= self.interval or now - self._printed >= self.seconds
        if not history or not (is_due or step == runner.max_iters):
            return
        left = (now - self._started) / (step - self._first_step) * (runner.max_iters - step)
        values = '  '.join(f'{key} {value:.3g}' for key, value in _values(history[-1]).items())
        place = f'{runner.message_hub.get_info("stage", "train")} {step}/{runner.max_iters}'
        logger.info(f'{place}  {timedelta(seconds=round(left))} left  {values}')
        self._printed = now
        self._printed_step = step


def _values(record: dict[str, float]) -> dict[str, float]:
    return {key: value for key, value in record.items() if key != 'step'}
