"""The default recipe's head: a linear classifier that also asks a video's nearest neighbours."""

import torch
import torch.nn.functional as F
from mmaction.registry import MODELS
from torch import Tensor, nn

from .kinds import OpenSetHead

NEVER_NONE = -30.0
_CLOSENESS_POWER = 4
_ROUNDING = 1e-4
SUREST = 6.0


@MODELS.register_module()
class NeighbourHead(OpenSetHead):
    """Gives a logit for each class, and a last one for showing none of them.

    A video's own logits are linear in its features, and the last falls with its
    :func:`familiarity`. They are then averaged with those of the most similar anchors, which are
    videos of the target. Steps fill the head in, and its buffers take the sizes that they give.
    """

    word_weights: Tensor
    word_bias: Tensor
    profiles: Tensor
    none_rule: Tensor
    centre: Tensor
    anchors: Tensor
    reaches: Tensor
    anchor_logits: Tensor
    rank_weights: Tensor

    def __init__(self, num_classes: int, in_channels: int) -> None:
        super().__init__(num_classes, in_channels, average_clips='prob')
        self.fc_cls = nn.Linear(in_channels, self.num_outputs)
        # With one word, and one anchor of no weight, the head is its linear layer alone.
        self.register_buffer('word_weights', torch.zeros(1, in_channels))
        self.register_buffer('word_bias', torch.zeros(1))
        self.register_buffer('profiles', torch.ones(num_classes, 1))
        self.register_buffer('none_rule', torch.zeros(2))
        self.register_buffer('centre', torch.zeros(in_channels))
        self.register_buffer('anchors', torch.zeros(1, in_channels))
        self.register_buffer('reaches', torch.zeros(1))
        self.register_buffer('anchor_logits', torch.zeros(1, self.num_outputs))
        self.register_buffer('rank_weights', torch.zeros(1))
        self.register_load_state_dict_pre_hook(_take_stored_sizes)

    @property
    def num_outputs(self) -> int:
        return self.num_classes + 1

    def init_weights(self) -> None:
        self.set_linear(torch.zeros_like(self.fc_cls.weight[:-1]), torch.zeros(self.num_classes))

    @torch.no_grad()
    def set_linear(self, weights: Tensor, bias: Tensor) -> None:
        """Without a row for none, no video gets it."""
        lacking = self.num_outputs - len(bias)
        self.fc_cls.weight.copy_(F.pad(weights, (0, 0, 0, lacking)))
        self.fc_cls.bias.copy_(F.pad(bias, (0, lacking), value=NEVER_NONE))

    def set_buffers(self, **values: Tensor) -> None:
        for name, value in values.items():
            setattr(self, name, value.to(self.get_buffer(name)).contiguous())

    def forward(self, x: Tensor, **kwargs: object) -> Tensor:
        """``(N, D, T, H, W)`` to ``(N, C + 1)``."""
        features = x.flatten(2).mean(2)
        known = familiarity(F.linear(features, self.word_weights, self.word_bias), self.profiles)
        own = self.fc_cls(features) + F.pad(
            strangeness(known, self.none_rule), (self.num_classes, 0)
        )
        cosines = F.normalize(features - self.centre, dim=1) @ self.anchors.T
        return with_neighbours(own, cosines, self.anchor_logits, self.rank_weights, self.reaches)

    def class_scores(self, logits: Tensor) -> Tensor:
        return open_set_probabilities(logits.mean(1))[:, :-1]


def familiarity(word_logits: Tensor, profiles: Tensor) -> Tensor:
    """How far each video is described by the same words as some class: 0 at most.

    It is the log of the largest Bhattacharyya coefficient between the video's ``(N, V)``
    distribution over a vocabulary, and one of the classes' ``(C, V)`` distributions.
    """
    overlaps = word_logits.softmax(1).sqrt() @ profiles.sqrt().T
    return overlaps.amax(1).clamp_min(1e-6).log()


def strangeness(known: Tensor, rule: Tensor) -> Tensor:
    """``(N, 1)`` log-odds of showing no class, from the familiarity and a slope and bias.

    Words are never so sure that a person's labels can't overrule them.
    """
    return (rule[0] * known[:, None] + rule[1]).clamp(-SUREST, SUREST)


def with_neighbours(
    own: Tensor, cosines: Tensor, theirs: Tensor, rank_weights: Tensor, reaches: Tensor
) -> Tensor:
    """The weighted mean of ``(N, K)`` values and of the nearest anchors' ``(M, K)``.

    Only close anchors weigh much, since a new kind of video has nearest anchors too. A video
    asks none unless the nearest would count it among its own neighbours, since a new action in a
    known scene is close to all that were filmed there.

    Args:
        reaches: ``(M,)``, the least cosine that each anchor has with one of its neighbours.
    """
    nearest = cosines.topk(rank_weights.shape[0], dim=1)
    is_mutual = nearest.values[:, :1] >= reaches[nearest.indices[:, :1]] - _ROUNDING
    weights = nearest.values.clamp_min(0) ** _CLOSENESS_POWER * rank_weights * is_mutual
    pulled = (weights[:, :, None] * theirs[nearest.indices]).sum(1)
    return (own + pulled) / (1 + weights.sum(1, keepdim=True))


def open_set_probabilities(logits: Tensor) -> Tensor:
    """``(N, C + 1)``: the last logit gives the chance of none, and the others share the rest."""
    none = logits[:, -1:].sigmoid()
    return torch.cat([(1 - none) * logits[:, :-1].softmax(1), none], 1)


def _take_stored_sizes(head: NeighbourHead, stored: dict, prefix: str, *_: object) -> None:
    if (anchors := stored.get(f'{prefix}anchors')) is not None:  # format 2 may lack these
        stored.setdefault(f'{prefix}reaches', torch.zeros(len(anchors)))
    names = (name for name, _ in head.named_buffers() if prefix + name in stored)
    head.set_buffers(**{name: stored[prefix + name].clone() for name in names})
