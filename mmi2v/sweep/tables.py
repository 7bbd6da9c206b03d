"""The table and the plots of a sweep."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import yaml
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ..apis.recipes import shipped
from ..fileio.atomic import atomic_write, write_text
from ..fileio.tables import format_csv
from .running import Experiment

PUBLISHED = 'Top 1 Accuracy (published)'


def published_figures() -> dict[Path, float]:
    """The papers' accuracies, by config, from the ``metafile.yml`` files."""
    configs = shipped('configs')
    return {
        (configs.parent / model['Config']).resolve(): result['Metrics'][PUBLISHED]
        for file in configs.glob('*/metafile.yml')
        for model in yaml.safe_load(file.read_bytes())['Models']
        for result in model.get('Results', ())
        if PUBLISHED in result['Metrics']
    }


def write_summary(experiments: Sequence[Experiment], out: Path) -> str:
    """Write ``table.md``, ``table.csv`` and ``plot.png``, and return the first."""
    published = published_figures()
    keys = {key for one in experiments for result in one.results for key in result}
    purities = sorted(key for key in keys if key.startswith('purity_'))
    header = ['config', 'seeds', 'top-1 %', 'range', 'published', 'earlier stages', *purities]
    rows = []
    for one in experiments:
        top1 = _percent(one.results, 'top1')
        stages = [result['stages'] for result in one.results]
        earlier = {
            name: _percent([each[name] for each in stages], 'top1')
            for name in list(stages[0] if stages else ())[:-1]
        }
        rows.append(
            [
                one.label,
                f'{len(one.results)}{f" ({one.failures} failed)" if one.failures else ""}',
                _mean_and_deviation(top1),
                f'{min(top1):.1f} to {max(top1):.1f}' if top1 else '',
                '' if one.setting else str(published.get(one.path, '')),
                ', '.join(f'{name} {np.mean(top):.1f}' for name, top in earlier.items() if top),
                *(_mean_and_deviation(_percent(one.results, key)) for key in purities),
            ]
        )
    lines = [header, ['---'] * len(header), *rows]
    table = ''.join(f'| {" | ".join(cell.replace("|", "/") for cell in row)} |\n' for row in lines)
    write_text(out / 'table.md', table)
    write_text(out / 'table.csv', format_csv(header, rows))
    _plot(
        [one for one in experiments if _percent(one.results, 'top1')], published, out / 'plot.png'
    )
    return table


def _percent(results: Sequence[dict], key: str) -> list[float]:
    return [100 * result[key] for result in results if key in result]


def _deviation(values: list[float]) -> float:
    return float(np.std(values, ddof=1)) if len(values) > 1 else 0.0


def _mean_and_deviation(values: list[float]) -> str:
    if len(values) < 2:
        return ''.join(f'{value:.1f}' for value in values)
    return f'{np.mean(values):.1f} ± {_deviation(values):.1f}'


def _plot(experiments: list[Experiment], published: dict[Path, float], path: Path) -> None:
    """One panel for the plain configs, one for each sweep, and one for the selections' purity."""
    groups: dict[tuple, list[Experiment]] = {}
    for one in experiments:
        groups.setdefault((one.name, one.setting[0]) if one.setting else (), []).append(one)
    curves = {one.label: curve for one in experiments if (curve := _purity_curve(one)) is not None}
    count = max(len(groups) + bool(curves), 1)
    figure = Figure((8, 4 * count), layout='constrained')
    panels = iter(figure.subplots(count, squeeze=False)[:, 0])
    for key, group in groups.items():
        _plot_group(next(panels), group, key, published)
    if curves:
        panel = next(panels)
        for label, curve in curves.items():
            panel.plot(np.arange(len(curve)) + 1, curve, label=label)
        panel.set(xlabel='epoch', ylabel='selected pseudo-labels that are right, %')
        panel.legend()
    with atomic_write(path) as file:
        figure.savefig(file, format='png')


def _plot_group(panel: Axes, group: list[Experiment], key: tuple, published: dict) -> None:
    top1 = [_percent(one.results, 'top1') for one in group]
    means, deviations = list(map(np.mean, top1)), list(map(_deviation, top1))
    if key:
        values = [str(one.setting[1]) for one in group if one.setting]
        panel.errorbar(values, means, deviations, marker='o', capsize=4)
        panel.set(title=key[0], xlabel=key[1], ylabel='top-1 %')
        return
    names = [one.name for one in group]
    panel.errorbar(means, names, xerr=deviations, fmt='o', capsize=4, label='measured')
    if known := [one for one in group if one.path in published]:
        figures = [published[one.path] for one in known]
        panel.plot(figures, [one.name for one in known], 'x', label='published')
    panel.set(xlabel='top-1 %')
    panel.invert_yaxis()
    panel.legend()


def _purity_curve(experiment: Experiment) -> np.ndarray | None:
    curves = [
        curve
        for result in experiment.results
        for stage in result['stages'].values()
        if (curve := stage.get('selection', {}).get('purity_by_epoch'))
    ]
    return 100 * np.mean(curves, 0) if curves else None
