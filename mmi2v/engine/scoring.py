"""The only part of the engine that sees the target's answers."""

from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np
import torch
from mmaction.registry import METRICS

from ..fileio.domains import Domain, read_answers
from ..fileio.store import Media
from ..log import logger
from .config.settings import RunSettings
from .inference import Outputs
from .processes import on_main
from .pseudo_labels import PseudoLabels
from .stage import Stage
from .work_folder import load_arrays


class Scorer:
    """Scores outputs for the ``test`` videos. Every rank must call its methods."""

    def __init__(self, run: RunSettings, classes: list[str], test: Domain) -> None:
        self.run, self.classes, self.test = run, classes, test
        configs = run.test_evaluator or dict(type='VideoAccuracy')
        configs = [configs] if isinstance(configs, dict) else configs
        self.metrics = [METRICS.build(config) for config in configs]
        self.answers = self._answers(test.everything)
        self._stage_figures: dict[str, dict[str, float]] = {}

    @cached_property
    def scored(self) -> int:
        return sum(answer is not None for answer in self.answers)

    def score(self, outputs: Outputs) -> dict[str, float]:
        """Videos without an answer are left out. Unreadable ones count as wrong."""
        return on_main(lambda: self._evaluate(self.metrics, outputs))

    def score_stage(self, stage: Stage) -> dict[str, float]:
        if self.scored and stage.name not in self._stage_figures:
            for metric in (metric for metric in self.metrics if hasattr(metric, 'source')):
                source = stage.domains.source
                features = stage.outputs(source.media, 'the source').features['rgb']
                metric.source = features, np.array(source.labels)
            outputs = stage.outputs(self.test.media, 'the test videos')
            self._stage_figures[stage.name] = self.score(outputs)
        return self._stage_figures.get(stage.name, {})

    def announce(self, stage: Stage) -> None:
        if 'top1' in (figures := self.score_stage(stage)):
            logger.info(f'{stage.name}: top-1 {figures["top1"]:.1%} on {self.scored} videos')

    def validator(self, stage: Stage) -> Callable[[Any], dict[str, float]] | None:
        def validate(recognizer: Any) -> dict[str, float]:
            outputs = stage.predict(recognizer, self.test.media, 'the test videos')
            return self._evaluate([METRICS.build(dict(type='VideoAccuracy'))], outputs)

        return validate if self.scored else None

    def selection(self, stage: Stage) -> dict[str, Any]:
        """How many pseudo-labels a stage's hook chose and, given answers, how pure they are."""
        media = stage.domains.target.media
        given = PseudoLabels.read(stage.folder.pseudo_labels, media, self.classes)
        counts = np.bincount(given.labels[given.selected], minlength=len(self.classes))
        figures: dict[str, Any] = dict(counts=counts.tolist())
        answers = self._answers_for_target(stage)
        known, right = answers >= 0, answers == given.labels

        def purity(selected: np.ndarray) -> float:
            return float(right[selected & known].sum() / max((selected & known).sum(), 1))

        if known.any():
            by_epoch = load_arrays(stage.folder.selections)['by_epoch']
            figures |= dict(purity=purity(given.selected), purity_of_all=purity(known))
            figures['purity_by_epoch'] = [purity(selected) for selected in by_epoch]
        return figures

    def _answers(self, media: list[Media]) -> list[int | None]:
        items = [one.item for one in media]
        return on_main(lambda: read_answers(self.run.data, items, self.classes))

    def _answers_for_target(self, stage: Stage) -> np.ndarray:
        """-1 where there is none. With a test set of its own, the target need have no answers."""
        target = stage.domains.target.media
        names = {one.item for one in target}
        others = [one.item for one in self.test.everything if one.item not in names]
        answers = read_answers(self.run.data, [one.item for one in target] + others, self.classes)
        return np.array([-1 if answer is None else answer for answer in answers[: len(target)]])

    def _evaluate(self, metrics: list, outputs: Outputs) -> dict[str, float]:
        rows, samples = zip(outputs.scores, outputs.features['rgb'], strict=True), []
        for media, answer in zip(self.test.everything, self.answers, strict=True):
            sample: dict[str, Any] = dict(filename=media.item.name, unreadable=not media.frames)
            if media.frames:
                scores, sample['features'] = next(rows)
            else:  # the answer ranks last, so that stock metrics count it as wrong too
                scores = (np.arange(len(self.classes)) != answer) / np.float32(len(self.classes))
            sample['pred_score'] = torch.as_tensor(scores)
            sample['pred_label'] = sample['pred_score'].argmax()[None]
            sample['gt_label'] = torch.tensor([-1 if answer is None else answer])
            samples.append(sample)
        figures = {}
        for metric in metrics:
            takes_all = type(metric).__name__ == 'DumpResults'
            if given := [sample for sample in samples if takes_all or sample['gt_label'] >= 0]:
                metric.results.clear()
                metric.process(None, given)
                for name, value in metric.compute_metrics(metric.results).items():
                    name = f'{metric.prefix}/{name}' if metric.prefix else name
                    figures[name] = np.asarray(value).tolist()
        return figures
