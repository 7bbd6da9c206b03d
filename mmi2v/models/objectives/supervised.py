"""The loss on labels."""

import torch.nn.functional as F
from mmaction.registry import MODELS
from torch import Tensor

from .base import Iteration, Objective


@MODELS.register_module()
class CrossEntropyObjective(Objective):
    """The head's classification loss on a branch's labels or pseudo-labels, over all outputs.

    Logs the share of the batch that the model has ``fit``.

    Args:
        binary: Use each output's binary cross-entropy, averaged over the outputs, in place of the
            head's loss. With C classes, its gradient is about C times smaller.
    """

    def __init__(
        self, branch: str = 'source', loss_weight: float = 1.0, binary: bool = False
    ) -> None:
        super().__init__(loss_weight)
        self.branch = branch
        self.reads = self.labelled = (branch,)
        self.binary = binary

    def logits(self, step: Iteration) -> Tensor:
        return step[self.branch].logits

    def forward(self, step: Iteration) -> dict[str, Tensor]:
        logits = self.logits(step)
        labels = step.labels(self.branch)
        if self.binary:
            wanted = F.one_hot(labels, logits.shape[1]).to(logits.dtype)
            loss = F.binary_cross_entropy_with_logits(logits, wanted)
        else:
            loss = step.classify(logits, labels)
        return dict(loss=loss, fit=(logits.argmax(1) == labels).float().mean())
