import math
from dataclasses import dataclass

from ..errors import InputError


@dataclass(frozen=True)
class Schedule:
    """A training's length, in steps."""

    steps: int
    per_epoch: int
    warm_start: int = 0

    @classmethod
    def plan(
        cls,
        per_epoch: int,
        max_epochs: float | None = None,
        max_iters: int | None = None,
        warm_start_epochs: float = 0,
    ) -> Schedule:
        if (max_epochs is None) == (max_iters is None):
            raise InputError(
                'train_cfg needs one of max_epochs and max_iters. Set the other to None.'
            )
        steps = math.ceil(max_epochs * per_epoch) if max_epochs is not None else max_iters
        if not isinstance(steps, int) or steps < 1:
            raise InputError(f'train_cfg must give a whole number of steps above 0, not {steps}.')
        return cls(steps, per_epoch, math.ceil(warm_start_epochs * per_epoch))

    def progress(self, step: int) -> float:
        """Finished epochs over all epochs."""
        return (step - step % self.per_epoch) / self.steps
