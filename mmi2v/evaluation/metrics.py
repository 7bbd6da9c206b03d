"""Figures that need the target's answers. They are reported, and nothing acts on them."""

from collections.abc import Sequence
from typing import Protocol, runtime_checkable

import numpy as np
import torch
from mmaction.registry import METRICS
from mmengine.evaluator import BaseMetric

from ..errors import InputError
from ..structures.tables import NONE_LABEL

_ROWS_PER_BLOCK = 1024


@runtime_checkable
class ComparesWithSource(Protocol):
    """A metric that ``StagedRunner`` shows the source's features and labels to."""

    def see_source(self, features: np.ndarray, labels: np.ndarray) -> None: ...


class _CollectingMetric(BaseMetric):
    default_prefix = ''

    def process(self, data_batch: object, data_samples: Sequence[dict]) -> None:
        self.results.extend(data_samples)


def _column(results: list[dict], key: str) -> np.ndarray:
    return np.stack([torch.as_tensor(result[key]).cpu().numpy() for result in results])


@METRICS.register_module()
class VideoAccuracy(_CollectingMetric):
    """``top1``, ``top5`` and ``mean1``, the mean accuracy of the classes that have an answer.

    mmaction's ``AccMetric`` also averages in, as 0, classes that are only predicted. A video that
    is unreadable, or wrongly gets ``none``, counts as wrong. Where some answers are ``none``, the
    three are of the other videos, ``none_found`` is the share of those that get ``none``, and
    ``hos`` is its harmonic mean with ``top1``.
    """

    def compute_metrics(self, results: list[dict]) -> dict[str, float]:
        answers = _column(results, 'gt_label')[:, 0]
        is_readable = np.array([not result.get('unreadable') for result in results])
        gets_none = np.array([bool(result.get('gets_none')) for result in results])
        ranked = np.argsort(-_column(results, 'pred_score'), 1, kind='stable')[:, :5]
        hits = (ranked == answers[:, None]) & (is_readable & ~gets_none)[:, None]
        shows_class = answers != NONE_LABEL
        figures = {}
        if shows_class.any():
            per_class = [hits[answers == n, 0].mean() for n in np.unique(answers[shows_class])]
            figures['top1'] = hits[shows_class, 0].mean()
            figures['top5'] = hits[shows_class].any(1).mean()
            figures['mean1'] = np.mean(per_class)
        if not shows_class.all():
            figures['none_found'] = found = gets_none[~shows_class].mean()
            if shows_class.any():
                figures['hos'] = 2 * found * figures['top1'] / max(found + figures['top1'], 1e-12)
        return {name: float(value) for name, value in figures.items()}


@METRICS.register_module()
class NeighbourPurity(_CollectingMetric):
    """DIRP Fig. 1(b): how often a video's positives have its true class, for three kinds of them.

    ``purity_target`` and ``purity_source`` are for its nearest ``neighbours`` in each domain, and
    ``purity_pseudo_labels`` for source videos chosen by its pseudo-label.
    """

    def __init__(self, neighbours: int = 5, **kwargs: object) -> None:
        super().__init__(**kwargs)
        self.neighbours = neighbours
        self.source: tuple[np.ndarray, np.ndarray] | None = None

    def see_source(self, features: np.ndarray, labels: np.ndarray) -> None:
        self.source = features, labels

    def process(self, data_batch: object, data_samples: Sequence[dict]) -> None:
        if not all('features' in sample or sample.get('unreadable') for sample in data_samples):
            raise InputError("NeighbourPurity needs features, and so runner_type='StagedRunner'.")
        super().process(data_batch, data_samples)

    def compute_metrics(self, results: list[dict]) -> dict[str, float]:
        results = [result for result in results if not result.get('unreadable')]
        features = _column(results, 'features')
        answers = _column(results, 'gt_label')[:, 0]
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
        is_own_pool = pool is queries
        hits = []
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
