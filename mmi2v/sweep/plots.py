"""The plots of a sweep."""

import io
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ..fileio.keeping import write_keeping
from .figures import Published, deviation, percentages
from .running import Experiment


def write_plot(experiments: Sequence[Experiment], published: Published, path: Path) -> None:
    """One panel for the plain configs on each data, one for each sweep, and one for purity."""
    groups: dict[tuple[str, ...], list[Experiment]] = {}
    curves = {}
    for experiment in experiments:
        if percentages(experiment.results, 'top1'):
            sweep = (experiment.name, experiment.setting.key) if experiment.setting else ()
            groups.setdefault((experiment.data_name, *sweep), []).append(experiment)
        if (curve := _purity_curve(experiment)) is not None:
            curves[experiment.label] = curve
    count = max(len(groups) + bool(curves), 1)
    figure = Figure((8, 4 * count), layout='constrained')
    panels = iter(figure.subplots(count, squeeze=False)[:, 0])
    for group in groups.values():
        _plot_group(next(panels), group, published)
    if curves:
        panel = next(panels)
        for label, curve in curves.items():
            panel.plot(np.arange(len(curve)) + 1, curve, label=_as_text(label))
        panel.set(xlabel='epoch', ylabel='selected pseudo-labels that are right, %')
        panel.legend()
    picture = io.BytesIO()
    figure.savefig(picture, format='png')
    write_keeping(path, picture.getvalue())


def _plot_group(panel: Axes, group: list[Experiment], published: Published) -> None:
    top1 = [percentages(experiment.results, 'top1') for experiment in group]
    means = [np.mean(values) for values in top1]
    deviations = [deviation(values) for values in top1]
    first = group[0]
    if first.setting:
        values = [_as_text(experiment.setting.value) for experiment in group if experiment.setting]
        panel.errorbar(values, means, deviations, marker='o', capsize=4)
        title = _as_text(f'{first.name} {first.data_name}')
        panel.set(title=title, xlabel=first.setting.key, ylabel='top-1 %')
        return
    names = [_as_text(experiment.name) for experiment in group]
    panel.errorbar(means, names, xerr=deviations, fmt='o', capsize=4, label='measured')
    figures = [published.of(experiment) or np.nan for experiment in group]
    if not np.isnan(figures).all():
        panel.plot(figures, names, 'x', label='published')
    panel.set(title=_as_text(first.data_name), xlabel='top-1 %')
    panel.invert_yaxis()
    panel.legend()


def _as_text(value: object) -> str:
    """matplotlib would read what stands between two dollar signs as a formula."""
    return str(value).replace('$', r'\$')


def _purity_curve(experiment: Experiment) -> np.ndarray | None:
    curves = [
        curve
        for result in experiment.results
        for stage in result['stages'].values()
        if (curve := stage.get('selection', {}).get('purity_by_epoch'))
    ]
    return 100 * np.mean(curves, 0) if curves else None
