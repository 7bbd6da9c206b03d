"""The objectives of OMRS (Zhuo et al., AAAI 2025)."""

from mmaction.registry import MODELS
from torch import Tensor

from ...errors import InputError
from ..losses import BNMLoss, FixMatchLoss, POCLoss
from .base import Iteration, Objective, Sizes


@MODELS.register_module()
class BNMObjective(Objective):
    """Eq. 2 on an unlabelled branch. With an ``OutlierHead`` it logs the share of outliers."""

    def __init__(self, branch: str = 'target', loss_weight: float = 0.5) -> None:
        super().__init__(loss_weight)
        self.reads = (branch,)
        self.loss = BNMLoss()

    def build(self, sizes: Sizes) -> None:
        self.sizes = sizes

    def forward(self, step: Iteration) -> dict[str, Tensor]:
        logits = step[self.reads[0]].logits
        values = dict(loss=self.loss(logits))
        if self.sizes.outputs > self.sizes.classes:
            values['outlier_share'] = (logits.argmax(1) >= self.sizes.classes).float().mean()
        return values


@MODELS.register_module()
class POCObjective(Objective):
    """Eq. 3 on a labelled branch."""

    def __init__(self, branch: str = 'source', loss_weight: float = 0.1) -> None:
        super().__init__(loss_weight)
        self.reads = self.labelled = (branch,)
        self.loss = POCLoss()

    def build(self, sizes: Sizes) -> None:
        if sizes.outputs != 2 * sizes.classes:
            raise InputError('POCObjective needs an OutlierHead with its outlier classes on.')

    def forward(self, step: Iteration) -> dict[str, Tensor]:
        return dict(loss=self.loss(step[self.reads[0]].logits, step.labels(self.reads[0])))


@MODELS.register_module()
class FixMatchObjective(Objective):
    """Eq. 23 between two views of the same samples. Logs the share that passed the threshold."""

    def __init__(
        self,
        weak: str = 'weak',
        strong: str = 'strong',
        threshold: float = 0.9,
        loss_weight: float = 1.0,
    ) -> None:
        super().__init__(loss_weight)
        self.reads, self.observes = (strong,), (weak,)
        self.loss = FixMatchLoss(threshold)

    def forward(self, step: Iteration) -> dict[str, Tensor]:
        strong, weak = step[self.reads[0]].logits, step[self.observes[0]].logits
        accepted = self.loss.accepted(weak).float().mean()
        return dict(loss=self.loss(strong, weak), accepted=accepted)
