"""TA3N, temporal attentive adversarial adaptation (Chen et al., ICCV 2019)."""

import torch
from mmaction.registry import MODELS
from torch import Tensor

from ...errors import InputError
from ..heads.relation_head import FRAME_WIDTH, VIDEO_WIDTH, RelationHead
from ..layers import reverse_gradient, two_layers
from ..losses.entropy import binary_entropy, entropy
from .alignment import AlignmentObjective, separation_loss
from .base import Iteration, Sizes


@MODELS.register_module()
class TA3NObjective(AlignmentObjective):
    """Domain discriminators on a ``RelationHead``'s three levels, and the attentive entropy.

    Logs the discriminators' losses on the ``frames``, the ``relations`` and the ``video``.

    Args:
        frame_reversal, video_reversal: The factors on the reversed gradients. The head has the
            relations'.
        entropy_weight: The weight of the predictions' entropy, in which a video counts for more
            the harder its domain is to tell.
    """

    def __init__(
        self,
        source: str = 'source',
        target: str = 'target',
        frame_reversal: float = 0.5,
        video_reversal: float = 0.75,
        entropy_weight: float = 0.003,
        loss_weight: float = 1.0,
    ) -> None:
        super().__init__(source, target, loss_weight)
        self.over_time = self.reads
        self.frame_reversal = frame_reversal
        self.video_reversal = video_reversal
        self.entropy_weight = entropy_weight

    def build(self, sizes: Sizes) -> None:
        self.frame_discriminator = two_layers(FRAME_WIDTH, FRAME_WIDTH, 1)
        self.video_discriminator = two_layers(VIDEO_WIDTH, VIDEO_WIDTH, 1)

    def forward(self, step: Iteration) -> dict[str, Tensor]:
        if not isinstance(step.head, RelationHead):
            raise InputError("TA3NObjective needs a RelationHead as the model's cls_head.")
        both = [step.over_time(self.source), step.over_time(self.target)]
        levels = step.head.levels(torch.cat(both))
        domains = dict(
            frames=self.frame_discriminator(reverse_gradient(levels.frames, self.frame_reversal)),
            relations=levels.relation_domains,
            video=self.video_discriminator(reverse_gradient(levels.video, self.video_reversal)),
        )
        sizes = [len(domain) for domain in both]
        losses = {level: separation_loss(*logits.split(sizes)) for level, logits in domains.items()}
        attention = 1 + binary_entropy(domains['video'][:, 0])
        attentive_entropy = (attention * entropy(levels.logits)).mean()
        loss = torch.stack(list(losses.values())).sum() + self.entropy_weight * attentive_entropy
        return dict(losses, loss=loss)
