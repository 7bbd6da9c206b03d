from mmaction.registry import MODELS
from torch import Tensor

from .base import Iteration, Objective


@MODELS.register_module()
class CrossEntropyObjective(Objective):
    """The head's classification loss on a branch's labels or pseudo-labels, over all outputs."""

    def __init__(self, branch: str = 'source', loss_weight: float = 1.0) -> None:
        super().__init__(loss_weight)
        self.reads = self.labelled = (branch,)

    def forward(self, step: Iteration) -> dict[str, Tensor]:
        logits, labels = step[self.reads[0]].logits, step.labels(self.reads[0])
        fit = (logits.argmax(1) == labels).float().mean()
        return dict(loss=step.classify(logits, labels), fit=fit)
