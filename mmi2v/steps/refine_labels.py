"""Corrects a source model's guesses from the shape of the target, for any mix of classes."""

from collections.abc import Callable
from dataclasses import dataclass

import torch
import torch.nn.functional as F
from mmaction.registry import TASK_UTILS
from torch import Tensor

from ..stages import Stage, Step
from ..structures.tables import Features, Labels, Scores

_ROWS_PER_BLOCK = 512
_GROUP_SIZE = 8192


@TASK_UTILS.register_module()
@dataclass(eq=False)
class RefineLabels(Step):
    """Hands on labels refined by expectation-maximisation of class means, on unit features.

    Nothing here asks for classes to be present or balanced, which is how BNM and centring each
    domain do harm. With a ``name_model``, it starts from guesses that heed the classes' names.

    Attributes:
        neighbours, min_cosine: Scores are averaged over mutual neighbours that are this close.
        trust: The weight of the source model's log-probabilities.
        sharpness: The weight of the squared distance to a class's mean.
        anchor: The most videos that a class's shifted source mean counts as, in its target mean.
        rarity: How hard a class is held back that has under half of an even share.
        margin: The lead that another class needs to replace the source model's guess.
        small_target, min_witnesses: In a target of fewer videos, one chance correction is a large
            share. There a correction counts only if this many videos make the same one.
    """

    reads = ('source_features', 'target_features', 'scores')
    writes = ('labels',)
    adapts = True

    neighbours: int = 10
    min_cosine: float = 0.7
    trust: float = 2.0
    sharpness: float = 20.0
    anchor: int = 20
    rarity: float = 1.0
    margin: float = 1.0
    small_target: int = 200
    min_witnesses: int = 3
    rounds: int = 5

    def run(self, stage: Stage) -> None:
        source = stage.read('source_features', Features).values
        target = stage.read('target_features', Features).values
        guesses = stage.read('scores', Scores)
        arrays = source, stage.domains.source.labels, target, guesses.values
        scores = self.refine(*map(torch.as_tensor, arrays)).softmax(1).numpy()
        stage.write('labels', Labels.from_scores(guesses.keys, scores, self.name))

    def refine(self, source: Tensor, labels: Tensor, target: Tensor, guesses: Tensor) -> Tensor:
        """``(N, C)`` logits for the ``target`` features, from their first probabilities."""
        size, classes = guesses.shape
        source, target = F.normalize(source, dim=1), F.normalize(target, dim=1)
        members = F.one_hot(labels, classes).float()
        centres = members.T @ source / members.sum(0)[:, None]
        anchors = members.sum(0).clamp_max(self.anchor)
        smooth = self._neighbour_mean(target)
        first = self.trust * guesses.clamp_min(1e-12).log()

        scores = smooth(first)
        even_share = (_shares(scores).sum(0) + 1) / (size / classes + 1)
        prior = self.rarity * even_share.clamp_max(0.5).log()
        for _ in range(self.rounds):
            distances = _distances_to_means(target, _shares(scores), centres, anchors)
            scores = smooth(first - self.sharpness * distances) + prior
        scores = scores + self.margin * F.one_hot(guesses.argmax(1), classes)
        if size >= self.small_target:
            return scores
        old, new = guesses.argmax(1), scores.argmax(1)
        witnesses = ((old[:, None] == old) & (new[:, None] == new)).sum(1)
        stands = (witnesses >= self.min_witnesses) | (old == new)
        return torch.where(stands[:, None], scores, first)

    def _neighbour_mean(self, target: Tensor) -> Callable[[Tensor], Tensor]:
        cosines, nearest = _nearest(F.normalize(target - target.mean(0)), self.neighbours + 1)
        own = torch.arange(len(target))[:, None]
        mutual = (nearest[nearest] == own[:, :, None]).any(2) & (nearest != own)
        weights = mutual * ((cosines - self.min_cosine) / (1 - self.min_cosine)).clamp_min(0)

        def once(scores: Tensor) -> Tensor:
            pulled = F.embedding_bag(nearest, scores, per_sample_weights=weights, mode='sum')
            return (scores + pulled) / (1 + weights.sum(1, keepdim=True))

        return lambda scores: once(once(scores))


def _shares(scores: Tensor) -> Tensor:
    """Each video counts towards its best class alone, by its confidence."""
    confidence, best = scores.softmax(1).max(1)
    return F.one_hot(best, scores.shape[1]) * confidence[:, None]


def _distances_to_means(target: Tensor, shares: Tensor, centres: Tensor, anchors: Tensor) -> Tensor:
    """Squared distances to each class's target mean, with a video left out of its own."""
    counts, sums = shares.sum(0), shares.T @ target
    # Each video is compared with its own class's source mean, so absent classes bias nothing.
    shift = (sums.sum(0) - counts @ centres) / (counts.sum() + 2)
    sums = sums + anchors[:, None] * (centres + shift)
    sizes, dots = counts + anchors - shares, target @ sums.T
    squares = sums.square().sum(1) - 2 * shares * dots + shares**2
    return squares / sizes**2 - 2 * (dots - shares) / sizes + 1


def _nearest(points: Tensor, k: int) -> tuple[Tensor, Tensor]:
    """Each point's ``k`` nearest, itself included. Exact up to ``_GROUP_SIZE`` points.

    More are first split in halves along their widest direction, to keep the time near linear.
    """
    if len(points) <= _GROUP_SIZE:
        k = min(k, len(points))
        found = [(rows @ points.T).topk(k) for rows in points.split(_ROWS_PER_BLOCK)]
        return torch.cat([part.values for part in found]), torch.cat(
            [part.indices for part in found]
        )
    sample = points[:: len(points) // 1024]
    direction = torch.linalg.svd(sample - sample.mean(0), full_matrices=False).Vh[0]
    cosines, nearest = torch.empty(len(points), k), torch.empty(len(points), k, dtype=torch.long)
    for half in (points @ direction).argsort().chunk(2):
        cosines[half], within = _nearest(points[half], k)
        nearest[half] = half[within]
    return cosines, nearest
