"""What MM-SADA (Munro and Damen, CVPR 2020) has beside a ``DANNObjective`` on each stream."""

import torch
from mmaction.registry import MODELS
from torch import Tensor

from ..layers import two_layers
from .alignment import AlignmentObjective, separated_share, separation_loss
from .base import Iteration, Sizes
from .supervised import CrossEntropyObjective


@MODELS.register_module()
class FusedCrossEntropyObjective(CrossEntropyObjective):
    """The classification loss on the sum of the two streams' logits."""

    across_streams = True

    def logits(self, step: Iteration) -> Tensor:
        assert step.flow is not None
        return step[self.branch].logits + step.flow[self.branch].logits


@MODELS.register_module()
class CorrespondenceObjective(AlignmentObjective):
    """A classifier, shared by both domains, that tells whether RGB and flow show the same clip.

    A clip's wrong partner is its neighbour in the same domain's batch. Logs the share of pairs
    that it has ``told_apart``.
    """

    across_streams = True

    def build(self, sizes: Sizes) -> None:
        self.classifier = two_layers(2 * sizes.features, 100, 1)

    def forward(self, step: Iteration) -> dict[str, Tensor]:
        assert step.flow is not None
        rgb = torch.cat([step[name].features for name in self.reads])
        flows = [step.flow[name].features for name in self.reads]
        own = torch.cat(flows)
        others = torch.cat([flow.roll(1, 0) for flow in flows])
        matched = self.classifier(torch.cat([rgb, own], 1))
        mismatched = self.classifier(torch.cat([rgb, others], 1))
        return dict(
            loss=separation_loss(matched, mismatched),
            told_apart=separated_share(matched, mismatched),
        )
