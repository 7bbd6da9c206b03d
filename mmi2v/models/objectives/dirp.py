"""The objectives of DIRP (Liu et al., ICLR 2023)."""

import torch
import torch.nn.functional as F
from mmaction.registry import MODELS
from torch import Tensor, nn

from ...errors import InputError, TrainingError
from ..heads import SimSiamPredictor
from ..losses import GaussianCrossPositiveLoss
from ..losses.contrast import info_nce, negative_cosine
from ..memory_bank import MemoryBank
from .base import Iteration, Objective, Sizes

_SPREAD_SAMPLE = 256


class _PositiveObjective(Objective):
    """A pull towards positives, with an optional predictor and optional negatives."""

    def __init__(
        self, predictor: bool, negatives: bool, temperature: float, loss_weight: float
    ) -> None:
        super().__init__(loss_weight)
        self.has_predictor = predictor
        self.negatives = negatives
        self.temperature = temperature

    def build(self, sizes: Sizes) -> None:
        self.classes = sizes.classes
        self.predictor = SimSiamPredictor(sizes.features) if self.has_predictor else nn.Identity()


@MODELS.register_module()
class IntraDomainObjective(_PositiveObjective):
    """The pull of the strong view's prediction to the weak view's neighbours in the bank (Eq. 4).

    Logs the bank's ``spread`` (0 if all features point one way, 1 at most), and the
    ``agreement`` of the neighbours' pseudo-labels with the clip's own.

    Args:
        neighbours: ``k``. The first is the clip itself, so 1 is plain SimSiam.
        negatives: Use InfoNCE, with the batch's other clips as negatives.
        min_spread: Stop the run when the spread falls below this.
    """

    def __init__(
        self,
        weak: str = 'weak',
        strong: str = 'strong',
        neighbours: int = 5,
        predictor: bool = True,
        negatives: bool = False,
        temperature: float = 0.1,
        min_spread: float = 0.002,
        loss_weight: float = 15.0,
    ) -> None:
        super().__init__(predictor, negatives, temperature, loss_weight)
        if neighbours < 1:
            raise InputError(f'neighbours must be 1 or more, not {neighbours}.')
        self.weak = weak
        self.strong = strong
        self.reads = (strong,)
        self.observes = self.banks = (weak,)
        self.neighbours = neighbours
        self.min_spread = min_spread

    def forward(self, step: Iteration) -> dict[str, Tensor]:
        weak = step[self.weak]
        bank = step.banks[self.weak]
        k = min(self.neighbours, len(bank.features))
        nearest = bank.similarities(weak.features).topk(k).indices  # (B, k)
        anchors = self.predictor(step[self.strong].features)  # (B, D)
        positives = bank.features[nearest]  # (B, k, D)
        if self.negatives:
            is_negative = (nearest[:, :, None] != weak.indices).all(1)
            loss = info_nce(anchors, positives, weak.features, is_negative, self.temperature).mean()
        else:
            loss = negative_cosine(anchors[:, None], positives)
        values = dict(loss=loss)
        if len(bank.features) > 1:
            values['spread'] = _spread(bank)
        if k > 1:
            agrees = bank.labels[nearest[:, 1:]] == bank.labels[weak.indices, None]
            values['agreement'] = agrees.float().mean()
        return values

    def check(self, logged: dict[str, float]) -> None:
        if logged.get('spread', 1.0) < self.min_spread:
            raise TrainingError(
                f'The features have collapsed: their spread is {logged["spread"]:.2g}, so all '
                "target videos look the same to the model. Lower this objective's loss_weight or "
                'the learning rate, or start from pretrained weights.'
            )


def _spread(bank: MemoryBank) -> Tensor:
    rows = F.normalize(bank.features[:: len(bank.features) // _SPREAD_SAMPLE + 1], dim=1)
    return rows.var(0, correction=0).sum().sqrt()


@MODELS.register_module()
class CrossDomainObjective(_PositiveObjective):
    """The pull of source features to their class's Gaussian in the target bank (Eq. 12).

    Logs the size of the ``covariance`` term.

    Args:
        alpha: The covariance's weight at the end. It rises from 0 with the epochs.
        positives, normalize_covariance: As in ``GaussianCrossPositiveLoss``.
        negatives: Use InfoNCE, with the other classes' target means as negatives.
    """

    def __init__(
        self,
        source: str = 'source',
        target: str = 'weak',
        alpha: float = 0.25,
        positives: int | None = None,
        normalize_covariance: bool = False,
        predictor: bool = False,
        negatives: bool = False,
        temperature: float = 0.1,
        loss_weight: float = 1.0,
    ) -> None:
        super().__init__(predictor, negatives, temperature, loss_weight)
        self.source = source
        self.target = target
        self.reads = self.labelled = (source,)
        self.banks = (target,)
        self.alpha = alpha
        self.loss = GaussianCrossPositiveLoss(positives, normalize_covariance)

    def forward(self, step: Iteration) -> dict[str, Tensor]:
        bank = step.banks[self.target]
        labels = step.labels(self.source)
        anchors = self.predictor(step[self.source].features)
        alpha = self.alpha * step.progress
        pull, covariance = self.loss.terms(anchors, labels, bank.features, bank.labels, alpha)
        if self.negatives:
            pull = self._contrast(anchors, labels, bank)
        return dict(loss=pull + covariance, covariance=covariance)

    def _contrast(self, anchors: Tensor, labels: Tensor, bank: MemoryBank) -> Tensor:
        classes = torch.arange(self.classes, device=labels.device)
        members = classes[:, None] == bank.labels
        means = (members / bank.lengths) @ bank.features
        present = members.any(1)
        is_negative = (labels[:, None] != classes) & present
        losses = info_nce(anchors, means[labels, None], means, is_negative, self.temperature)
        return (losses * present[labels]).mean()


@MODELS.register_module()
class CrossModalObjective(Objective):
    """The pull of a clip's RGB and flow features, each to the other held fixed (Eq. 14)."""

    across_streams = True

    def __init__(self, branch: str = 'weak', loss_weight: float = 15.0) -> None:
        super().__init__(loss_weight)
        self.branch = branch
        self.reads = (branch,)

    def forward(self, step: Iteration) -> dict[str, Tensor]:
        assert step.flow is not None
        rgb = step[self.branch].features
        flow = step.flow[self.branch].features
        return dict(loss=negative_cosine(rgb, flow) + negative_cosine(flow, rgb))
