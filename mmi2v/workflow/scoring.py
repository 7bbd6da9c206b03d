"""The only part of a run that sees the target's answers."""

from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

import numpy as np
import torch
from mmaction.registry import METRICS
from mmengine.evaluator import BaseMetric, DumpResults
from torch import nn

from ..engine.inference import Outputs
from ..engine.processes import on_main
from ..evaluation.metrics import ComparesWithSource, VideoAccuracy
from ..fileio.domains import Domain, read_answers, read_timed_answers
from ..fileio.keeping import keep_if_changed, remember_written
from ..fileio.spans import is_blank
from ..log import logger
from ..stages import Stage
from ..stages.files import load_arrays
from ..stages.settings import RunSettings
from ..stages.stage import HANDED_ON
from ..structures.segment import Segment
from ..structures.tables import NO_LABEL, NONE_LABEL, Labels, keys_of
from ..timelines.scoring import Comparison, score_timelines
from ..timelines.timeline import Timeline, build_timelines

Figures = dict[str, float]


class Scorer:
    """The scorer of outputs for the ``test`` videos. Every rank must call its methods.

    Attributes:
        answers: One for each test video. Those that a person has labelled have none.
        scored, given: The numbers of videos with an answer, and with a person's label.
    """

    def __init__(
        self, run: RunSettings, classes: list[str], test: Domain, given: Labels | None = None
    ) -> None:
        self.run = run
        self.classes = classes
        self.test = test
        configs = run.test_evaluator or dict(type='VideoAccuracy')
        configs = [configs] if isinstance(configs, dict) else configs
        self.metrics = [METRICS.build(config) for config in configs]
        self._given_keys = set(given.keys[given.is_given].tolist()) if given else set()
        self.answers = self._answers(test.everything)
        self.scored = sum(answer is not None for answer in self.answers)
        self.given = sum(map(self._has_given, test.everything))
        self._stage_figures: dict[str, Figures] = {}

    def score(self, outputs: Outputs) -> Figures:
        """Videos without an answer are left out. Unreadable ones count as wrong."""
        return on_main(lambda: self._evaluate(self.metrics, outputs) | self._over_time(outputs))

    def score_stage(self, stage: Stage) -> Figures:
        if self.scored and stage.name not in self._stage_figures:
            source = stage.domains.source
            for metric in self.metrics:
                if isinstance(metric, ComparesWithSource) and source.segments:
                    features = stage.outputs(source.segments, 'the source').features['rgb']
                    metric.see_source(features, np.array(source.labels))
            outputs = stage.outputs(self.test.segments, 'the test videos')
            self._stage_figures[stage.name] = self.score(outputs)
        return self._stage_figures.get(stage.name, {})

    def announce(self, stage: Stage) -> None:
        if 'top1' in (figures := self.score_stage(stage)):
            logger.info(f'{stage.name}: top-1 {figures["top1"]:.1%} on {self.scored} videos')
        if 'time_accuracy' in figures:
            logger.info(
                f'{stage.name}: {figures["time_accuracy"]:.1%} of the time is right, and segment '
                f'F1 is {figures["segment_f1"]:.2f}'
            )

    def validator(self, stage: Stage) -> Callable[[nn.Module], float | None] | None:
        def top1(recognizer: nn.Module) -> float | None:
            outputs = stage.model.predict(recognizer, self.test.segments, 'the test videos')
            return self._evaluate([VideoAccuracy()], outputs).get('top1')

        return top1 if self.scored else None

    def selection(self, stage: Stage) -> dict[str, float | list]:
        """How many pseudo-labels a stage's steps chose and, given answers, how pure they are."""
        labels = stage.read(HANDED_ON, Labels)
        counts = np.bincount(labels.labels[labels.selected], minlength=len(self.classes))
        figures: dict[str, float | list] = dict(counts=counts.tolist())
        # With a test set of its own, the target need have no answers.
        videos = list(dict.fromkeys(stage.domains.target.segments + self.test.everything))
        by_key = dict(zip(keys_of(videos).tolist(), self._answers(videos), strict=True))
        answers = np.array([NO_LABEL if by_key[k] is None else by_key[k] for k in labels.keys])
        known = answers != NO_LABEL
        right = answers == labels.labels

        def purity(selected: np.ndarray) -> float:
            return float(right[selected & known].sum() / max((selected & known).sum(), 1))

        if known.any():
            path = stage.folder.selections
            by_epoch: Iterable[np.ndarray] = on_main(
                lambda: load_arrays(path)['by_epoch'] if path.exists() else []
            )
            figures |= dict(purity=purity(labels.selected), purity_of_all=purity(known))
            figures['purity_by_epoch'] = [purity(selected) for selected in by_epoch]
        return figures

    def _answers(self, segments: list[Segment]) -> list[int | None]:
        answers = on_main(lambda: read_answers(self.run.data, segments, self.classes))
        pairs = zip(segments, answers, strict=True)
        return [None if self._has_given(segment) else answer for segment, answer in pairs]

    def _has_given(self, segment: Segment) -> bool:
        """Whether a person has labelled it, or any of its windows."""
        parts = (segment, *self.test.parts_of(segment))
        return any(part.digest in self._given_keys for part in parts)

    def _timelines(self, outputs: Outputs) -> list[Timeline]:
        return build_timelines(self.test, outputs.scores, outputs.none)

    def _over_time(self, outputs: Outputs) -> Figures:
        """Figures for the videos whose answers have times."""
        answers = read_timed_answers(self.run.data, self.test.videos, self.classes)
        comparisons = [
            Comparison(
                timeline.stretches[0].start,
                timeline.stretches[-1].end,
                [part[:3] for part in timeline.labelled],
                true,
            )
            for timeline, true in zip(self._timelines(outputs), answers, strict=True)
            if true and timeline.video.seconds and not self._has_given(timeline.video)
        ]
        return score_timelines(comparisons) if comparisons else {}

    def _evaluate(self, metrics: Sequence[BaseMetric], outputs: Outputs) -> Figures:
        samples = self._samples(outputs)
        figures = {}
        for metric in metrics:
            if isinstance(metric, DumpResults):
                _dump(metric, samples)
                continue
            # Other metrics would take `none` for a class.
            lowest = (NONE_LABEL,) if isinstance(metric, VideoAccuracy) else ()
            if scored := [s for s in samples if s['gt_label'] >= 0 or s['gt_label'] in lowest]:
                metric.results.clear()
                metric.process(None, scored)
                for name, value in metric.compute_metrics(metric.results).items():
                    name = f'{metric.prefix}/{name}' if metric.prefix else name
                    figures[name] = np.asarray(value).tolist()
        return figures

    def _samples(self, outputs: Outputs) -> list[dict]:
        """In the form that mmaction2's metrics take."""
        counts = [len(self.test.parts_of(video)) for video in self.test.videos]
        features = np.split(outputs.features['rgb'], np.cumsum(counts)[:-1])
        rows = zip(self._timelines(outputs), features, strict=True)
        numbers = np.arange(len(self.classes))
        samples = []
        for segment, answer in zip(self.test.everything, self.answers, strict=True):
            sample: dict = dict(filename=segment.name, unreadable=not segment.is_readable)
            if segment.is_readable:
                timeline, of_parts = next(rows)
                chances = timeline.chances()
                scores = chances[:-1]
                sample['features'] = of_parts.mean(0)
                sample['gets_none'] = bool(chances[-1] > scores.max())
            else:
                sample['gets_none'] = is_blank(segment)
            if sample['unreadable'] or (sample['gets_none'] and answer not in (None, NONE_LABEL)):
                # The answer ranks last, so that stock metrics count it as wrong too.
                scores = (numbers != answer) / np.float32(len(numbers))
            sample['pred_score'] = torch.as_tensor(scores)
            sample['pred_label'] = sample['pred_score'].argmax()[None]
            sample['gt_label'] = torch.tensor([NO_LABEL if answer is None else answer])
            samples.append(sample)
        return samples


def _dump(metric: DumpResults, samples: list[dict]) -> None:
    path = Path(metric.out_file_path)
    keep_if_changed(path)
    metric.compute_metrics(samples)
    remember_written(path)
