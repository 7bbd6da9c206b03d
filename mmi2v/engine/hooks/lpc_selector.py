from typing import Any

import numpy as np
import torch
import torch.nn.functional as F
from mmaction.registry import HOOKS
from torch import Tensor

from ...errors import InputError, require_choice
from ...models.memory_bank import MemoryBank
from ..pseudo_labels import PseudoLabels
from .labelling import LabellingHook


def walk_back(
    memory: MemoryBank, indices: Tensor, vectors: Tensor, labels: Tensor
) -> tuple[Tensor, Tensor]:
    """OMRS Eq. 21-22: from each sample to its nearest entry outside the batch, and back.

    Returns:
        Whether the walk ends on the label that it left, and whether it had an entry to go to.
    """
    similarity, nearest = memory.similarities(vectors).index_fill(1, indices, -torch.inf).max(1)
    back = (memory.features[nearest] @ F.normalize(vectors, dim=1).T).argmax(1)
    return labels[back] == labels, similarity.isfinite()


def select_per_class(
    labels: np.ndarray, scores: np.ndarray, confidence: np.ndarray, share: float
) -> np.ndarray:
    """The ``share`` of each class with the highest scores, and at least one.

    Ties go to the higher confidence, which also ranks the videos whose score is NaN, last.
    """
    order = np.lexsort((-confidence, -np.nan_to_num(scores, nan=-np.inf), labels))
    selected = np.zeros(len(labels), bool)
    for members in np.split(order, np.flatnonzero(np.diff(labels[order])) + 1):
        selected[members[: max(1, int(share * len(members) + 1e-9))]] = True
    return selected


@HOOKS.register_module()
class LPCSelector(LabellingHook):
    """Scores pseudo-labels while a model trains on them, and selects the best of each class.

    Args:
        branch: The branch that holds all target videos with their pseudo-labels.
        share: ``p``, the share of each class to keep.
        criterion: ``lpc`` for label propagation consistency (OMRS Eq. 20-22), ``small_loss``
            for the mean cross-entropy, or the ``confidence`` that the labels came with.
        vector: What the memory holds: pooled ``features``, or class ``probabilities``.
        momentum: ``beta`` of Eq. 20.
    """

    def __init__(
        self,
        branch: str = 'pseudo',
        share: float = 0.5,
        criterion: str = 'lpc',
        vector: str = 'features',
        momentum: float = 0.9,
    ) -> None:
        require_choice('criterion', criterion, ('lpc', 'small_loss', 'confidence'))
        require_choice('vector', vector, ('features', 'probabilities'))
        if not 0 < share <= 1:
            raise InputError(f"LPCSelector's share must be above 0 and 1 at most, not {share}.")
        self.branch, self.share, self.criterion = branch, share, criterion
        self.vector, self.momentum = vector, momentum
        self._by_epoch: list[Tensor] = []

    def check(self, stage: Any) -> None:
        stage.label_source_of(self.branch)

    def before_run(self, runner: Any) -> None:
        self.given = runner.stage.pseudo_labels_of(self.branch)
        head, size = runner.adaptor.head, len(self.given.labels)
        width = head.in_channels if self.vector == 'features' else head.num_classes
        device = next(head.parameters()).device
        self.memory = MemoryBank(size, width).to(device)
        self.tally = torch.zeros(size, 2, device=device, dtype=torch.float64)  # sum, visits

    @torch.no_grad()
    def after_train_iter(self, runner: Any, batch_idx: int, **_: Any) -> None:
        branch = runner.adaptor.last_step.branches.get(self.branch)
        if branch is not None and self.criterion != 'confidence':
            self.observe(branch.indices, branch.features, branch.logits, branch.labels)
        if (batch_idx + 1) % runner.train_loop.schedule.per_epoch == 0:
            self._by_epoch.append(torch.from_numpy(self._select()))

    def observe(self, indices: Tensor, features: Tensor, logits: Tensor, labels: Tensor) -> None:
        if self.criterion == 'small_loss':
            values = -F.cross_entropy(logits, labels, reduction='none')
            counted = values.isfinite()
        else:
            width = self.memory.features.shape[1]
            vectors = features if self.vector == 'features' else logits.softmax(1)[:, :width]
            values, counted = walk_back(self.memory, indices, vectors, labels)
            self.memory.write(indices, vectors, labels, self.momentum)
        visit = torch.stack([torch.where(counted, values.double(), 0), counted.double()], 1)
        self.tally.index_add_(0, indices, visit)

    def scores(self) -> np.ndarray:
        """Each video's mean over its visits. NaN if it has had none."""
        return (self.tally[:, 0] / self.tally[:, 1]).cpu().numpy()

    def pseudo_labels(self, runner: Any) -> PseudoLabels:
        return PseudoLabels(self.given.labels, self.given.confidence, self._select())

    def selections_by_epoch(self) -> list[np.ndarray]:
        return [selected.numpy() for selected in self._by_epoch]

    def before_save_checkpoint(self, runner: Any, checkpoint: dict) -> None:
        memory = self.memory.state_dict()
        checkpoint['selector'] = dict(memory=memory, tally=self.tally, by_epoch=self._by_epoch)

    def after_load_checkpoint(self, runner: Any, checkpoint: dict) -> None:
        self.memory.load_state_dict(checkpoint['selector']['memory'])
        self.tally.copy_(checkpoint['selector']['tally'])
        self._by_epoch = checkpoint['selector']['by_epoch']

    def _select(self) -> np.ndarray:
        return select_per_class(self.given.labels, self.scores(), self.given.confidence, self.share)
