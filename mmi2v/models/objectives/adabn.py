"""AdaBN (Li et al., 2018)."""

from mmaction.registry import MODELS
from torch import Tensor

from .base import Iteration, Objective


@MODELS.register_module()
class AdaBNObjective(Objective):
    """An objective with no loss, under which BatchNorm keeps the target's statistics for testing.

    Args:
        exclusive: ``False`` lets both domains move the statistics. That is the control for any
            method which passes target batches through the network.
    """

    def __init__(self, branch: str = 'target', exclusive: bool = True) -> None:
        super().__init__()
        self.observes = (branch,)
        self.owns_statistics = branch if exclusive else None

    def forward(self, step: Iteration) -> dict[str, Tensor]:
        return {}
