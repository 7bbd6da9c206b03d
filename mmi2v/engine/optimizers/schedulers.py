"""Learning-rate schedules, in steps."""

from collections.abc import Sequence
from typing import Any

from mmaction.registry import PARAM_SCHEDULERS
from mmengine.optim import _ParamScheduler


class _FactorLR(_ParamScheduler):
    """Applies the change in ``factor`` at each step, so it chains with other schedulers."""

    def __init__(self, optimizer: Any, begin: int, end: int, by_epoch: bool) -> None:
        if by_epoch:
            raise ValueError(f'{type(self).__name__} counts steps, so by_epoch must be False.')
        super().__init__(optimizer, 'lr', begin=begin, end=end, by_epoch=False)

    def factor(self, step: int) -> float:
        raise NotImplementedError

    def _get_value(self) -> list[float]:
        before = self.factor(self.last_step - 1) if self.last_step else 1.0
        change = self.factor(self.last_step) / before
        return [group['lr'] * change for group in self.optimizer.param_groups]


@PARAM_SCHEDULERS.register_module()
class InverseDecayLR(_FactorLR):
    """``lr0 * (1 + gamma * k) ** -power`` at step ``k``.

    Args:
        by_progress: Take for ``k`` the share of training that is done, as OMRS prints it.
    """

    def __init__(
        self,
        optimizer: Any,
        gamma: float = 0.001,
        power: float = 0.75,
        by_progress: bool = False,
        begin: int = 0,
        end: int = 10**9,
        by_epoch: bool = False,
    ) -> None:
        self.gamma, self.power = gamma / (end - begin) if by_progress else gamma, power
        super().__init__(optimizer, begin, end, by_epoch)

    def factor(self, step: int) -> float:
        return (1 + self.gamma * step) ** -self.power


@PARAM_SCHEDULERS.register_module()
class StepAtSharesLR(_FactorLR):
    """Multiplies the rate by ``gamma`` at ``shares`` of training, however long that is."""

    def __init__(
        self,
        optimizer: Any,
        shares: Sequence[float] = (0.5, 0.75),
        gamma: float = 0.1,
        begin: int = 0,
        end: int = 10**9,
        by_epoch: bool = False,
    ) -> None:
        self.milestones, self.gamma = [share * (end - begin) for share in shares], gamma
        super().__init__(optimizer, begin, end, by_epoch)

    def factor(self, step: int) -> float:
        return self.gamma ** sum(step >= milestone for milestone in self.milestones)
