"""The objectives of OMRS (Zhuo et al., AAAI 2025)."""

from mmaction.registry import MODELS
from torch import Tensor

from ...errors import InputError
from ..losses import BNMLoss, FixMatchLoss, POCLoss
from .base import Iteration, Objective, Sizes


@MODELS.register_module()
class BNMObjective(Objective):
    """``BNMLoss`` on an unlabelled branch. With outlier classes, it logs their share."""

    def __init__(self, branch: str = 'target', loss_weight: float = 0.5) -> None:
        super().__init__(loss_weight)
        self.branch = branch
        self.reads = (branch,)
        self.loss = BNMLoss()

    def build(self, sizes: Sizes) -> None:
        self.sizes = sizes

    def forward(self, step: Iteration) -> dict[str, Tensor]:
        logits = step[self.branch].logits
        values = dict(loss=self.loss(logits))
        if self.sizes.outputs > self.sizes.classes:
            values['outlier_share'] = (logits.argmax(1) >= self.sizes.classes).float().mean()
        return values


@MODELS.register_module()
class POCObjective(Objective):
    """``POCLoss`` on a labelled branch."""

    def __init__(self, branch: str = 'source', loss_weight: float = 0.1) -> None:
        super().__init__(loss_weight)
        self.branch = branch
        self.reads = self.labelled = (branch,)
        self.loss = POCLoss()

    def build(self, sizes: Sizes) -> None:
        if sizes.outputs != 2 * sizes.classes:
            raise InputError('POCObjective needs an OutlierHead with its outlier classes on.')

    def forward(self, step: Iteration) -> dict[str, Tensor]:
        return dict(loss=self.loss(step[self.branch].logits, step.labels(self.branch)))


@MODELS.register_module()
class FixMatchObjective(Objective):
    """``FixMatchLoss`` between two views of the same samples. Logs the share ``accepted``."""

    def __init__(
        self,
        weak: str = 'weak',
        strong: str = 'strong',
        threshold: float = 0.9,
        loss_weight: float = 1.0,
    ) -> None:
        super().__init__(loss_weight)
        self.weak = weak
        self.strong = strong
        self.reads = (strong,)
        self.observes = (weak,)
        self.loss = FixMatchLoss(threshold)

    def forward(self, step: Iteration) -> dict[str, Tensor]:
        strong = step[self.strong].logits
        weak = step[self.weak].logits
        accepted = self.loss.accepted(weak).float().mean()
        return dict(loss=self.loss(strong, weak), accepted=accepted)
