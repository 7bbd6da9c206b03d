"""Figures that need the target's answers. They are reported, and nothing acts on them."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from mmaction.registry import METRICS
from mmengine.evaluator import BaseMetric

_ROWS_PER_BLOCK = 1024


class _CollectingMetric(BaseMetric):
    default_prefix = ''

    def process(self, data_batch: Any, data_samples: Sequence[dict]) -> None:
        self.results.extend(data_samples)


def _column(results: list[dict], key: str) -> np.ndarray:
    return np.stack([np.asarray(result[key]) for result in results])


@METRICS.register_module()
class VideoAccuracy(_CollectingMetric):
    """``top1``, ``top5`` and ``mean1``, the mean accuracy of the classes that have an answer.

    mmaction's ``AccMetric`` also averages in, as 0, classes that are only predicted.
    """

    def compute_metrics(self, results: list[dict]) -> dict[str, float]:
        scores, answers = _column(results, 'pred_score'), _column(results, 'gt_label')[:, 0]
        readable = np.array([not result.get('unreadable') for result in results])
        hits = np.argsort(-scores, 1, kind='stable')[:, :5] == answers[:, None]
        hits &= readable[:, None]
        per_class = [hits[answers == answer, 0].mean() for answer in np.unique(answers)]
        figures = dict(top1=hits[:, 0].mean(), top5=hits.any(1).mean(), mean1=np.mean(per_class))
        return {name: float(value) for name, value in figures.items()}


@METRICS.register_module()
class NeighbourPurity(_CollectingMetric):
    """DIRP Fig. 1(b): how often a video's positives have its true class, for three kinds of them.

    ``purity_target`` and ``purity_source`` are for its nearest ``neighbours`` in each domain, and
    ``purity_pseudo_labels`` for source videos chosen by its pseudo-label.
    """

    source: tuple[np.ndarray, np.ndarray] | None = None  # features and labels, set by the scorer

    def __init__(self, neighbours: int = 5, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.neighbours = neighbours

    def compute_metrics(self, results: list[dict]) -> dict[str, float]:
        results = [result for result in results if not result.get('unreadable')]
        features, answers = _column(results, 'features'), _column(results, 'gt_label')[:, 0]
        guesses = _column(results, 'pred_score').argmax(1)
        figures = dict(purity_pseudo_labels=float((guesses == answers).mean()))
        if len(results) > 1:
            figures['purity_target'] = self._purity(features, answers, features, answers)
        if self.source is not None:
            figures['purity_source'] = self._purity(features, answers, *self.source)
        return figures

    def _purity(
        self, queries: np.ndarray, answers: np.ndarray, pool: np.ndarray, labels: np.ndarray
    ) -> float:
        is_own_pool, hits = pool is queries, []
        pool = pool / np.linalg.norm(pool, axis=1, keepdims=True).clip(1e-12)
        k = min(self.neighbours, len(pool) - is_own_pool)
        for start in range(0, len(queries), _ROWS_PER_BLOCK):
            block = np.arange(start, min(start + _ROWS_PER_BLOCK, len(queries)))
            similarities = queries[block] @ pool.T
            if is_own_pool:
                similarities[block - start, block] = -np.inf
            nearest = np.argpartition(-similarities, k - 1, axis=1)[:, :k]
            hits.append(labels[nearest] == answers[block, None])
        return float(np.concatenate(hits).mean())
