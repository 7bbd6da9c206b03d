"""Learning-rate schedules that change with every step."""

from collections.abc import Sequence

from mmaction.registry import PARAM_SCHEDULERS
from mmengine.logging import MessageHub
from mmengine.optim import BaseOptimWrapper, _ParamScheduler

from ...errors import InputError

_NO_END = 10**9


class FactorLR(_ParamScheduler):
    """A schedule that applies the change in ``factor`` at each step, so it chains with others.

    Args:
        begin, end: In epochs if ``by_epoch``, which is how mmengine's ``Runner`` fills in ``end``.
            With no ``end``, it runs to the end of training.
    """

    def __init__(self, optimizer: BaseOptimWrapper, begin: int, end: int, by_epoch: bool) -> None:
        if by_epoch and begin:
            raise InputError(f'{type(self).__name__} needs by_epoch=False for a begin, in steps.')
        self.end_epoch = end if by_epoch and end != _NO_END else None
        super().__init__(optimizer, 'lr', begin, _NO_END if by_epoch else end, by_epoch=False)

    def factor(self, step: int) -> float:
        raise NotImplementedError

    def length(self) -> float:
        """In steps. The runner publishes its own length only once training has started."""
        if self.end != _NO_END:
            return self.end - self.begin
        hub = MessageHub.get_current_instance()
        steps = hub.get_info('max_iters')
        if steps is None:
            raise InputError(
                f'Outside a runner, {type(self).__name__} needs by_epoch=False and end.'
            )
        share = self.end_epoch / hub.get_info('max_epochs') if self.end_epoch else 1
        return share * steps - self.begin

    def _get_value(self) -> list[float]:
        step = self.last_step
        has_ended = step > 0 and self.end_epoch is not None and step >= self.length()
        change = 1.0
        if step > 0 and not has_ended:
            change = self.factor(step) / (self.factor(step - 1) if step > 1 else 1.0)
        return [group['lr'] * change for group in self.optimizer.param_groups]


@PARAM_SCHEDULERS.register_module()
class InverseDecayLR(FactorLR):
    """The rate ``lr0 * (1 + gamma * k) ** -power`` at step ``k``.

    Args:
        by_progress: Take for ``k`` the share of training that is done, as OMRS prints it.
    """

    def __init__(
        self,
        optimizer: BaseOptimWrapper,
        gamma: float = 0.001,
        power: float = 0.75,
        by_progress: bool = False,
        begin: int = 0,
        end: int = _NO_END,
        by_epoch: bool = True,
    ) -> None:
        self.gamma = gamma
        self.power = power
        self.by_progress = by_progress
        super().__init__(optimizer, begin, end, by_epoch)

    def factor(self, step: int) -> float:
        gamma = self.gamma / self.length() if self.by_progress else self.gamma
        return (1 + gamma * step) ** -self.power


@PARAM_SCHEDULERS.register_module()
class StepAtSharesLR(FactorLR):
    """A rate that is multiplied by ``gamma`` at ``shares`` of training, however long that is."""

    def __init__(
        self,
        optimizer: BaseOptimWrapper,
        shares: Sequence[float] = (0.5, 0.75),
        gamma: float = 0.1,
        begin: int = 0,
        end: int = _NO_END,
        by_epoch: bool = True,
    ) -> None:
        self.shares = shares
        self.gamma = gamma
        super().__init__(optimizer, begin, end, by_epoch)

    def factor(self, step: int) -> float:
        length = self.length()
        return self.gamma ** sum(step >= share * length for share in self.shares)
