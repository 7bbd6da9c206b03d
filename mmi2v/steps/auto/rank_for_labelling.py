"""Chooses the videos whose labels would teach most."""

import torch
import torch.nn.functional as F
from mmaction.registry import TASK_UTILS
from torch import Tensor

from ...models.heads.neighbour_head import open_set_probabilities
from ...stages import Stage, Step
from ...structures.tables import NO_LABEL, Ranking
from .link_neighbours import Graph
from .tables import given_labels, read_scores, target_keys

_PICKS_PER_CLASS = 20
_MOST_PICKS = 400
_LABEL_NOISE = 0.3


@TASK_UTILS.register_module()
class RankForLabelling(Step):
    """The order of ``to_label``: first videos that stand for many doubtful ones, and are unlike
    those that have a label or come before them. The other anchors follow by their own doubt."""

    reads = ('anchor_logits', 'links')
    writes = ('to_label',)
    adapts = True

    def run(self, stage: Stage) -> None:
        graph = Graph.of(stage)
        doubt = 1 - open_set_probabilities(read_scores(stage, 'anchor_logits')).amax(1)
        is_given = given_labels(stage)[graph.rows] != NO_LABEL
        count = min(_PICKS_PER_CLASS * len(stage.classes), _MOST_PICKS)
        picks = most_telling(graph.settled_features, doubt.clamp_min(0).sqrt(), is_given, count)
        by_doubt = doubt.argsort(descending=True, stable=True)
        order = list(dict.fromkeys(picks + by_doubt[~is_given[by_doubt]].tolist()))
        stage.write('to_label', Ranking(target_keys(stage)[graph.rows[order].numpy()]))


def most_telling(points: Tensor, weights: Tensor, is_given: Tensor, count: int) -> list[int]:
    """Greedily, the points whose labels most reduce a linear model's weighted variance."""
    points = F.normalize(points, dim=1)
    covariance = points @ points.T
    known = covariance[is_given]
    noisy = known[:, is_given] + _LABEL_NOISE * torch.eye(len(known))
    covariance -= known.T @ torch.linalg.solve(noisy, known)
    weights = weights * ~is_given
    gains = covariance.square() @ weights
    variances = covariance.diag() + _LABEL_NOISE
    is_taken = is_given.clone()
    # What each pick explains. The covariance that is left is never formed, to keep a pick cheap.
    explained = torch.zeros(min(count, int((~is_given).sum())), len(points))
    picks = []
    for number in range(len(explained)):
        pick = int((gains / variances).masked_fill(is_taken, -torch.inf).argmax())
        column = (covariance[pick] - explained[:, pick] @ explained) / variances[pick].sqrt()
        weighted = weights * column
        overlaps = covariance @ weighted - (explained @ weighted) @ explained
        gains += column.square() * (column @ weighted) - 2 * column * overlaps
        variances -= column.square()
        explained[number] = column
        is_taken[pick] = True
        picks.append(pick)
    return picks
