"""Objectives in which the features play against further networks: DANN, ADDA and MCD."""

import torch
import torch.nn.functional as F
from mmaction.registry import MODELS
from torch import Tensor, nn
from torch.func import functional_call

from ..layers import reverse_gradient, two_layers
from .alignment import AlignmentObjective, ramp, separated_share, separation_loss
from .base import Iteration, Objective, Sizes


@MODELS.register_module()
class DANNObjective(AlignmentObjective):
    """DANN (Ganin et al., 2016): features are trained to fool a domain discriminator.

    Logs the share of samples that the discriminator has ``told_apart``.

    Args:
        hidden: The width of the discriminator.
        reversal: The factor on the gradient that reaches the features, once it has ramped up.
    """

    def __init__(
        self,
        source: str = 'source',
        target: str = 'target',
        loss_weight: float = 1.0,
        hidden: int = 256,
        reversal: float = 1.0,
    ) -> None:
        super().__init__(source, target, loss_weight)
        self.hidden = hidden
        self.reversal = reversal

    def build(self, sizes: Sizes) -> None:
        self.discriminator = two_layers(sizes.features, self.hidden, 1)

    def forward(self, step: Iteration) -> dict[str, Tensor]:
        strength = self.reversal * ramp(step.progress)
        source = self.discriminator(reverse_gradient(step[self.source].features, strength))
        target = self.discriminator(reverse_gradient(step[self.target].features, strength))
        return dict(
            loss=separation_loss(source, target), told_apart=separated_share(source, target)
        )


@MODELS.register_module()
class ADDAObjective(Objective):
    """ADDA (Tzeng et al., 2017): the target's features learn to pass for a fixed source model's.

    It makes up a stage of its own, which starts from a source model and keeps the head fixed. The
    stage's starting weights stay the source's encoder, and the recognizer becomes the target's.

    Args:
        hidden: The width of the discriminator's two hidden layers.
    """

    teacher_momentum = 1.0

    def __init__(
        self,
        source: str = 'source',
        target: str = 'target',
        hidden: int = 500,
        loss_weight: float = 1.0,
    ) -> None:
        super().__init__(loss_weight)
        self.source = source
        self.target = target
        self.hidden = hidden
        self.teacher_observes = (source,)
        self.reads = (target,)

    def build(self, sizes: Sizes) -> None:
        self.discriminator = nn.Sequential(
            nn.Linear(sizes.features, self.hidden),
            nn.LeakyReLU(0.2),
            nn.Linear(self.hidden, self.hidden),
            nn.LeakyReLU(0.2),
            nn.Linear(self.hidden, 1),
        )

    def forward(self, step: Iteration) -> dict[str, Tensor]:
        features = step[self.target].features
        source = self.discriminator(step.teacher[self.source].features)
        target = self.discriminator(features.detach())
        # The encoder has the inverted label, whose gradient lasts when the discriminator wins.
        fixed = {name: weight.detach() for name, weight in self.discriminator.named_parameters()}
        passed_off = functional_call(self.discriminator, fixed, features)
        mapping = F.softplus(-passed_off).mean() / 2
        return dict(
            loss=separation_loss(source, target) + mapping,
            mapping=mapping,
            told_apart=separated_share(source, target),
        )


@MODELS.register_module()
class MCDObjective(AlignmentObjective):
    """MCD (Saito et al., 2018), in its one-step form with a reversed gradient.

    Two classifiers fit the source and disagree on the target. The features make them agree.
    """

    def build(self, sizes: Sizes) -> None:
        self.labelled = (self.source,)
        heads = [two_layers(sizes.features, 256, sizes.classes) for _ in range(2)]
        self.classifiers = nn.ModuleList(heads)

    def forward(self, step: Iteration) -> dict[str, Tensor]:
        source = step[self.source].features
        labels = step.labels(self.source)
        fit = torch.stack([F.cross_entropy(head(source), labels) for head in self.classifiers])
        target = reverse_gradient(step[self.target].features, 1.0)
        first, second = (head(target).softmax(1) for head in self.classifiers)
        discrepancy = (first - second).abs().mean()
        return dict(loss=fit.mean() - discrepancy, discrepancy=discrepancy)
