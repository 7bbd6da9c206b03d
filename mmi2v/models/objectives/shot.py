"""SHOT, source hypothesis transfer (Liang et al., ICML 2020)."""

import torch
import torch.nn.functional as F
from mmaction.registry import MODELS
from torch import Tensor

from ..losses.entropy import entropy
from .base import Branch, Iteration, Objective


@MODELS.register_module()
class SHOTObjective(Objective):
    """Information maximisation on the target, with cross-entropy on its nearest-centroid labels.

    It makes up a stage of its own, which starts from a source model, keeps the head fixed and
    reads no source. Logs the mean ``entropy`` of the predictions, and the ``diversity``: the
    entropy of their mean.

    Args:
        label_weight: The weight of the cross-entropy. 0 leaves SHOT-IM.
    """

    def __init__(
        self, branch: str = 'target', label_weight: float = 0.3, loss_weight: float = 1.0
    ) -> None:
        super().__init__(loss_weight)
        self.branch = branch
        self.reads = self.labelled = self.relabels = (branch,)
        self.label_weight = label_weight

    def relabel(self, branch: str, whole_set: Branch, progress: float) -> Tensor:
        points = F.normalize(F.pad(whole_set.features, (0, 1), value=1.0), dim=1)  # (N, D + 1)
        weights = whole_set.logits.softmax(1)  # (N, C)
        classes = weights.shape[1]
        members = F.one_hot(weights.argmax(1), classes)
        for _ in range(2):
            centroids = F.normalize(weights.T @ points, dim=1)
            cosines = (points @ centroids.T).masked_fill(members.sum(0) == 0, -torch.inf)
            members = F.one_hot(cosines.argmax(1), classes)
            weights = members.to(points.dtype)
        return members.argmax(1)

    def forward(self, step: Iteration) -> dict[str, Tensor]:
        logits = step[self.branch].logits
        uncertainty = entropy(logits).mean()
        diversity = entropy(logits.log_softmax(1).logsumexp(0))
        fit = F.cross_entropy(logits, step.labels(self.branch))
        loss = uncertainty - diversity + self.label_weight * fit
        return dict(loss=loss, entropy=uncertainty, diversity=diversity)
