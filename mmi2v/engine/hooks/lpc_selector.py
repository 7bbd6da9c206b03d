from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import torch
import torch.nn.functional as F
from mmaction.registry import HOOKS
from mmengine.runner import Runner
from torch import Tensor

from ...datasets import CrossDomainDataset
from ...errors import InputError, require_choice
from ...evaluation.label_lists import write_stock_list
from ...models import DomainAdaptor, MemoryBank
from ...structures.batch import SetInfo
from ...structures.tables import PERSON, Labels
from ..data_parallel import unwrapped
from ..processes import on_main
from .checkpoint import ResumesExactly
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
    """A hook that scores pseudo-labels while a model trains on them, and selects each class's best.

    Under mmengine's ``Runner`` it writes the lists ``selected.txt`` and ``rest.txt`` to the work
    folder.

    Example:
        ``custom_hooks = [dict(type='LPCSelector', branch='pseudo', share=0.5)]``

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
        self.branch = branch
        self.share = share
        self.criterion = criterion
        self.vector = vector
        self.momentum = momentum
        self._by_epoch: list[Tensor] = []

    def check(self, branch_sets: dict[str, SetInfo]) -> None:
        require_choice("The selector's branch", self.branch, branch_sets)
        if not branch_sets[self.branch].labelled:
            raise InputError(f'The branch {self.branch!r} has no pseudo-labels to select from.')

    def before_run(self, runner: Runner) -> None:
        adaptor = unwrapped(runner.model)
        dataset = runner.train_dataloader.dataset
        if not isinstance(adaptor, DomainAdaptor) or not isinstance(dataset, CrossDomainDataset):
            raise InputError(
                'LPCSelector needs DomainAdaptor around the recognizer, for its features, and '
                "CrossDomainDataset around the dataset, for each video's index."
            )
        self.check(dataset.branch_sets())
        self._adaptor = adaptor
        self._set = dataset.branches[self.branch].samples
        self.given = dataset.labels_of(self._set)
        head = adaptor.head
        width = head.in_channels if self.vector == 'features' else head.num_classes
        device = next(head.parameters()).device
        self.memory = MemoryBank(len(self.given), width).to(device)
        # Each video's sum of scores, and its number of visits.
        self.tally = torch.zeros(len(self.given), 2, device=device, dtype=torch.float64)

    @torch.no_grad()
    def after_train_iter(self, runner: Runner, batch_idx: int, **_: object) -> None:
        assert self._adaptor.last_iteration
        branch = self._adaptor.last_iteration.branches.get(self.branch)
        if branch is not None and branch.labels is not None and self.criterion != 'confidence':
            self.observe(branch.indices, branch.features, branch.logits, branch.labels)
        if (runner.iter + 1) % len(runner.train_dataloader) == 0:
            self._by_epoch.append(torch.from_numpy(self._select()))

    def after_train(self, runner: Runner) -> None:
        if isinstance(runner, ResumesExactly):  # a stage hands the labels on itself
            return
        paths = np.array(runner.train_dataloader.dataset.paths_of(self._set))
        selected = self._select()
        for name, rows in dict(selected=selected, rest=~selected).items():
            file = Path(runner.work_dir, f'{name}.txt')
            on_main(partial(write_stock_list, file, paths[rows], self.given.labels[rows]))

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

    def pseudo_labels(self, runner: Runner) -> Labels:
        return replace(self.given, selected=self._select())

    def selections_by_epoch(self) -> list[np.ndarray]:
        return [selected.numpy() for selected in self._by_epoch]

    def before_save_checkpoint(self, runner: Runner, checkpoint: dict) -> None:
        memory = self.memory.state_dict()
        checkpoint['selector'] = dict(memory=memory, tally=self.tally, by_epoch=self._by_epoch)

    def after_load_checkpoint(self, runner: Runner, checkpoint: dict) -> None:
        if 'selector' not in checkpoint or not _resumes(runner):
            return
        self.memory.load_state_dict(checkpoint['selector']['memory'])
        self.tally.copy_(checkpoint['selector']['tally'])
        self._by_epoch = [selected.cpu() for selected in checkpoint['selector']['by_epoch']]

    def _select(self) -> np.ndarray:
        given = self.given
        best = select_per_class(given.labels, self.scores(), given.confidence, self.share)
        return best | (given.origins == PERSON)


def _resumes(runner: Runner) -> bool:
    """mmengine calls the same hook for ``load_from``, which starts a new training."""
    return isinstance(runner, ResumesExactly) or runner._resume
