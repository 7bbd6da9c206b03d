"""The numbers in a sweep's tables and plots: the measured ones, and the published ones."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import yaml

from ..apis.recipes import shipped
from .running import Experiment

PUBLISHED = 'Top 1 Accuracy (published)'


@dataclass(frozen=True)
class Published:
    """The papers' accuracies, by config and by data config. ``None`` is a config's own data."""

    figures: dict[tuple[Path, Path | None], float]

    def of(self, experiment: Experiment) -> float | None:
        return None if experiment.setting else self.figures.get((experiment.path, experiment.data))


def published_figures() -> Published:
    """From the ``metafile.yml`` files, where a config's first result is on its own data."""
    configs = shipped('configs').resolve()
    figures: dict[tuple[Path, Path | None], float] = {}
    for file in configs.glob('*/metafile.yml'):
        for model in yaml.safe_load(file.read_bytes())['Models']:
            config = configs.parent / model['Config']
            for result in model.get('Results', ()):
                if figure := result['Metrics'].get(PUBLISHED):
                    figures.setdefault((config, None), figure)
                    figures[config, configs.parent / result['Data']] = figure
    return Published(figures)


def percentages(results: Sequence[dict], key: str) -> list[float]:
    return [100 * result[key] for result in results if key in result]


def deviation(values: list[float]) -> float:
    return float(np.std(values, ddof=1)) if len(values) > 1 else 0.0
