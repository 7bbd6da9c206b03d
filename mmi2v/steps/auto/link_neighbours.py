"""The graph of similar target videos, over which evidence is shared."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import torch
import torch.nn.functional as F
from mmaction.registry import TASK_UTILS
from torch import Tensor

from ...errors import InputError
from ...models.heads.neighbour_head import with_neighbours
from ...stages import Stage, Step
from ...structures.tables import NO_LABEL, Table
from .fitting import evenly_chosen
from .tables import given_labels, in_training, read_features, target_keys

ANCHOR_WEIGHT = 4.0  # of an anchor that equals a video, whose own evidence weighs 1
_LINK_WEIGHT = 3.0  # the same among anchors
_PRIOR_VIDEOS = 10
_ROWS_AT_ONCE = 1024


@dataclass(frozen=True, eq=False)
class Links(Table):
    """The anchors: their rows in the target, and each one's nearest among them."""

    rows: np.ndarray
    nearest: np.ndarray


@TASK_UTILS.register_module()
@dataclass(eq=False)
class LinkNeighbours(Step):
    """The choice of the target videos that serve as anchors, and of each one's neighbours.

    Attributes:
        neighbours: The most that a video has. It has fewer if that is over a quarter of the
            videos that a class can expect, since the rest would be of other classes.
        most_anchors: A larger target is sampled, so that time and memory stay linear in its size.
            Videos with a person's label come first.
    """

    reads = ('target_features',)
    writes = ('links',)
    adapts = True

    neighbours: int = 6
    most_anchors: int = 4096

    def check(self, stage: Stage) -> None:
        if self.neighbours < 0 or self.most_anchors < 1:
            raise InputError('neighbours must be at least 0, and most_anchors at least 1.')

    def check_data(self, stage: Stage) -> None:
        if not in_training(stage).any():
            raise InputError('Every target video is taken out of training. See labels.csv.')

    def run(self, stage: Stage) -> None:
        is_given = given_labels(stage) != NO_LABEL
        given = evenly_chosen(torch.where(is_given)[0], self.most_anchors)
        others = torch.where(in_training(stage) & ~is_given)[0]
        rows = (
            torch.cat([given, evenly_chosen(others, self.most_anchors - len(given))]).sort().values
        )
        points, _ = _unit_points(read_features(stage, 'target_features')[rows])
        fitting = max(round(len(rows) / len(stage.classes) / 4), 1)
        count = min(self.neighbours, fitting, len(rows) - 1)
        nearest = (points @ points.T).fill_diagonal_(-2).topk(count).indices
        stage.write('links', Links(target_keys(stage)[rows.numpy()], rows.numpy(), nearest.numpy()))


class Graph:
    """The anchors of a target, linked by their cosines.

    Attributes:
        rows: The anchors' rows in the target.
        points: Their features, centred and of unit length.
        rank_weights: For each anchor that a video asks: itself, if it is one, and its nearest.
    """

    def __init__(self, features: Tensor, links: Links) -> None:
        self.features = features
        self.rows = torch.from_numpy(links.rows)
        self.points, self.centre = _unit_points(features[self.rows])
        self._nearest = torch.from_numpy(links.nearest)
        self.rank_weights = torch.full([self._nearest.shape[1] + 1], ANCHOR_WEIGHT)

    @classmethod
    def of(cls, stage: Stage) -> Graph:
        return cls(read_features(stage, 'target_features'), stage.read('links', Links))

    @cached_property
    def reaches(self) -> Tensor:
        """``(M,)``, each anchor's cosine with the furthest of its neighbours."""
        return F.pad(self._cosines, (0, 1), value=1).amin(1)

    @cached_property
    def _cosines(self) -> Tensor:
        return (self.points[:, None] * self.points[self._nearest]).sum(2).clamp_min(0)

    @cached_property
    def diffusion(self) -> Tensor:
        """``(M, M)``, with rows that sum to 1: the inverse of 1 plus the graph's Laplacian."""
        weights = torch.zeros(len(self.rows), len(self.rows)).scatter_(
            1, self._nearest, _LINK_WEIGHT * self._cosines.square()
        )
        weights = (weights + weights.T) / 2
        return torch.cholesky_inverse(torch.linalg.cholesky((1 + weights.sum(1)).diag() - weights))

    @cached_property
    def settled_features(self) -> Tensor:
        """The anchors' centred features once settled, on which a linear classifier then acts."""
        return self.settle(self.features - self.centre)

    def settle(self, values: Tensor) -> Tensor:
        """``(N, K)`` to the anchors' ``(M, K)``, each the mean of its own and its neighbours'."""
        return self.diffusion @ values[self.rows]

    def extend(self, own: Tensor, settled: Tensor) -> Tensor:
        """What ``NeighbourHead`` makes of every video's ``(N, K)`` own values."""
        parts = []
        for values, features in zip(
            own.split(_ROWS_AT_ONCE), self.features.split(_ROWS_AT_ONCE), strict=True
        ):
            cosines = F.normalize(features - self.centre, dim=1) @ self.points.T
            parts.append(with_neighbours(values, cosines, settled, self.rank_weights, self.reaches))
        return torch.cat(parts)


def _unit_points(features: Tensor) -> tuple[Tensor, Tensor]:
    """A small target's centre stays near the source's, which is 0."""
    centre = features.sum(0) / (len(features) + _PRIOR_VIDEOS)
    return F.normalize(features - centre, dim=1), centre
