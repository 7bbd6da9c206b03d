"""Keeps a training's logged values, and stops a run that they show to be lost."""

from collections.abc import Mapping

import numpy as np
import torch
from torch import Tensor

from ..errors import TrainingError
from ..models.objectives import Objective

_SCALER_PATIENCE = 25


class Monitor:
    """The history of a training's logged values.

    Values stay on the device until ``flush``, so that no step waits to be read.

    Attributes:
        skips_bad_steps: A gradient scaler is on, so one non-finite loss harms no weight.
    """

    def __init__(self, objectives: Mapping[str, Objective]) -> None:
        self.objectives = objectives
        self.skips_bad_steps = False
        self.history: list[dict[str, float]] = []
        self._pending: list[dict[str, Tensor]] = []
        self._bad_steps: dict[str, int] = {}

    def add(self, values: dict[str, Tensor]) -> None:
        self._pending.append(values)

    def flush(self, step: int, **extra: float) -> None:
        """Record the means since the last flush, and check them."""
        pending = self._pending
        self._pending = []
        if not pending:
            return
        rows = ([value.float().reshape(()) for value in row.values()] for row in pending)
        numbers = iter(torch.stack([value for row in rows for value in row]).tolist())
        columns: dict[str, list[float]] = {}
        for number, row in enumerate(pending, step - len(pending) + 1):
            values = {key: next(numbers) for key in row}
            self._require_finite(number, values)
            for key in filter(lambda key: np.isfinite(values[key]), values):
                columns.setdefault(key, []).append(values[key])
        means = {key: float(np.mean(column)) for key, column in columns.items()}
        self.history.append({'step': step, **extra, **means})
        for name, objective in self.objectives.items():
            own = (key for key in means if key.startswith(f'{name}.'))
            objective.check({key.removeprefix(f'{name}.'): means[key] for key in own})

    def _require_finite(self, step: int, values: dict[str, float]) -> None:
        bad = [name for name in self.objectives if not np.isfinite(values.get(name, 0))]
        self._bad_steps = {name: self._bad_steps.get(name, 0) + 1 for name in bad}
        patience = _SCALER_PATIENCE if self.skips_bad_steps else 1
        if lost := [repr(name) for name in bad if self._bad_steps[name] >= patience]:
            raise TrainingError(
                f'The loss of the objective {" and ".join(lost)} is not finite at step {step}. '
                'Lower the learning rate or its loss_weight, or set optim_wrapper.clip_grad.'
            )
