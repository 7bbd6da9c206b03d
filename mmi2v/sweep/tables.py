"""The tables of a sweep."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from ..fileio.keeping import write_keeping
from ..fileio.tables import format_csv
from .figures import Published, deviation, percentages, published_figures
from .plots import write_plot
from .running import Experiment


def write_summary(experiments: Sequence[Experiment], out: Path) -> str:
    """Write ``table.md``, ``table.csv`` and ``plot.png``, and return the first.

    With several sets of data it also writes ``comparison.md``, and returns that.
    """
    published = published_figures()
    keys = {key for experiment in experiments for result in experiment.results for key in result}
    purities = sorted(key for key in keys if key.startswith('purity_'))
    header = ['config', 'seeds', 'top-1 %', 'range', 'published', 'earlier stages', *purities]
    rows = [_row(experiment, published, purities) for experiment in experiments]
    table = _markdown(header, rows)
    write_keeping(out / 'table.md', table)
    write_keeping(out / 'table.csv', format_csv(header, rows))
    write_plot(experiments, published, out / 'plot.png')
    if len({experiment.data for experiment in experiments}) > 1:
        table = _comparison(experiments)
        write_keeping(out / 'comparison.md', table)
    return table


def _row(experiment: Experiment, published: Published, purities: Sequence[str]) -> list[str]:
    top1 = percentages(experiment.results, 'top1')
    stages = [result['stages'] for result in experiment.results]
    earlier = {
        name: percentages([of_seed[name] for of_seed in stages], 'top1')
        for name in list(stages[0] if stages else ())[:-1]
    }
    return [
        experiment.label,
        f'{len(experiment.results)}{_failures(experiment)}',
        _mean_and_deviation(top1),
        f'{min(top1):.1f} to {max(top1):.1f}' if top1 else '',
        str(published.of(experiment) or ''),
        ', '.join(f'{name} {np.mean(values):.1f}' for name, values in earlier.items() if values),
        *(_mean_and_deviation(percentages(experiment.results, key)) for key in purities),
    ]


def _comparison(experiments: Sequence[Experiment]) -> str:
    """A row for each method, and a column for each set of data."""
    by_method: dict[str, list[Experiment]] = {}
    for experiment in experiments:
        by_method.setdefault(experiment.method, []).append(experiment)
    rows = []
    for method, group in by_method.items():
        top1 = [percentages(experiment.results, 'top1') for experiment in group]
        cells = [
            _mean_and_range(values) + _failures(experiment)
            for values, experiment in zip(top1, group, strict=True)
        ]
        mean = f'{np.mean([np.mean(values) for values in top1]):.1f}' if all(top1) else ''
        rows.append([method, *cells, mean])
    names = dict.fromkeys(experiment.data_name for experiment in experiments)
    return _markdown(['config', *names, 'mean'], rows)


def _markdown(header: list[str], rows: list[list[str]]) -> str:
    lines = [header, ['---'] * len(header), *rows]
    return ''.join(f'| {" | ".join(cell.replace("|", "/") for cell in row)} |\n' for row in lines)


def _failures(experiment: Experiment) -> str:
    return f' ({experiment.failures} failed)' if experiment.failures else ''


def _mean_and_deviation(values: list[float]) -> str:
    if len(values) < 2:
        return ''.join(f'{value:.1f}' for value in values)
    return f'{np.mean(values):.1f} ± {deviation(values):.1f}'


def _mean_and_range(values: list[float]) -> str:
    if len(values) < 2:
        return _mean_and_deviation(values)
    return f'{np.mean(values):.1f} ({min(values):.1f}-{max(values):.1f})'
