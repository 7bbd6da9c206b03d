"""CRST, confidence regularised self-training (Zou et al., ICCV 2019)."""

import torch
import torch.nn.functional as F
from mmaction.registry import MODELS
from torch import Tensor

from ...errors import InputError, require_choice
from ..losses.entropy import entropy
from .base import Branch, Iteration, Objective

# Each is smallest where the logits' classes are equally likely.
_REGULARISERS = {
    'kld': lambda logits: -logits.log_softmax(1).mean(1),
    'entropy': lambda logits: -entropy(logits),
    'l2': lambda logits: logits.softmax(1).square().sum(1),
}


@MODELS.register_module()
class CRSTObjective(Objective):
    """Self-training on each class's most confident videos, with a penalty on confidence.

    The target is labelled again before every epoch. Logs the share of a batch that is ``labelled``.

    Args:
        shares: The share of each predicted class that sets its threshold, at the start and the end.
        regulariser: ``kld`` (MRKLD), ``entropy`` (MRENT) or ``l2`` (MRL2).
        regulariser_weight: 0 leaves class-balanced self-training, CBST.
        label_temperature: Above 0, the labels are soft (LRENT), and this is their ``alpha``.
    """

    def __init__(
        self,
        branch: str = 'target',
        shares: tuple[float, float] = (0.2, 0.5),
        regulariser: str = 'kld',
        regulariser_weight: float = 0.1,
        label_temperature: float = 0.0,
        loss_weight: float = 1.0,
    ) -> None:
        super().__init__(loss_weight)
        require_choice("CRSTObjective's regulariser", regulariser, _REGULARISERS)
        if len(shares) != 2 or not all(0 < share <= 1 for share in shares):
            raise InputError(f'shares must be two numbers above 0 and 1 at most, not {shares}.')
        self.branch = branch
        self.reads = self.labelled = self.relabels = (branch,)
        self.shares = shares
        self.regulariser = regulariser
        self.regulariser_weight = regulariser_weight
        self.label_temperature = label_temperature
        self.soft_labels = torch.zeros(0)

    def relabel(self, branch: str, whole_set: Branch, progress: float) -> Tensor:
        first, last = self.shares
        log_scores = whole_set.logits.log_softmax(1)  # (N, C)
        margins = log_scores - _class_thresholds(log_scores, first + (last - first) * progress)
        best, labels = margins.max(1)
        if self.label_temperature:
            self.soft_labels = (margins / self.label_temperature).softmax(1)
            best = (margins / self.label_temperature).logsumexp(1)
        return torch.where(best >= 0, labels, -1)

    def forward(self, step: Iteration) -> dict[str, Tensor]:
        branch = step[self.branch]
        labels = step.labels(self.branch)
        labelled = labels >= 0
        if self.label_temperature:
            wanted = self.soft_labels.to(branch.logits)[branch.indices]
        else:
            wanted = labels.clamp_min(0)
        losses = F.cross_entropy(branch.logits, wanted, reduction='none')
        losses = losses + self.regulariser_weight * _REGULARISERS[self.regulariser](branch.logits)
        loss = (losses * labelled).sum() / labelled.sum().clamp_min(1)
        return dict(loss=loss, labelled=labelled.float().mean())

    # The set's size is unknown when the objective is built, so no buffer could be loaded into.
    def get_extra_state(self) -> Tensor:
        return self.soft_labels

    def set_extra_state(self, state: Tensor) -> None:
        self.soft_labels = state


def _class_thresholds(log_scores: Tensor, share: float) -> Tensor:
    """For each class, the log score that ``share`` of the samples predicted as it reach."""
    confidence, guesses = log_scores.max(1)
    thresholds = log_scores.new_zeros(log_scores.shape[1])  # certainty, if there are too few
    for label in guesses.unique().tolist():
        ranked = confidence[guesses == label].sort(descending=True).values
        if count := int(share * len(ranked) + 1e-9):
            thresholds[label] = ranked[count - 1]
    return thresholds
