import json

import numpy as np
import pytest
from support import CONFIGS, as_arguments, rows, run, stand_in, stand_in_options

from mmi2v.errors import InputError
from mmi2v.sweep import running, tables
from mmi2v.sweep.figures import published_figures
from mmi2v.workflow.config.files import load_config


def test_a_sweep_runs_each_value_and_seed_once(clips, tmp_path):
    path = CONFIGS / 'recipes/dirp-small.py'
    options = [*as_arguments(stand_in_options(load_config(path), clips)), 'report=False']
    arguments = [
        path,
        '--out',
        tmp_path,
        '--seeds',
        0,
        1,
        '--vary',
        'objectives.intra.neighbours=1,3',
        *options,
    ]
    run('sweep.py', *arguments)
    models = {model: model.stat().st_mtime_ns for model in tmp_path.glob('*/seed?/train/model.pth')}
    printed = run('sweep.py', *arguments).stdout
    assert len(models) == 4 and all(
        model.stat().st_mtime_ns == time for model, time in models.items()
    )

    folder = tmp_path / 'recipes_dirp-small_objectives.intra.neighbours=3'
    assert load_config(folder / 'seed1/config.py').objectives.intra.neighbours == 3
    top1 = [100 * json.loads(file.read_text())['top1'] for file in folder.glob('*/metrics.json')]
    cell = f'{np.mean(top1):.1f} ± {np.std(top1, ddof=1):.1f}'
    assert rows(tmp_path / 'table.csv')[1]['top-1 %'] == cell and cell in printed
    assert (tmp_path / 'plot.png').read_bytes().startswith(b'\x89PNG')


def test_the_table_puts_the_published_figure_beside_ours_and_counts_failures(shapes, tmp_path):
    (experiment,) = running.plan([CONFIGS / 'omrs/i3d_e2h.py'], None, None)
    running.run(experiment, [0], tmp_path, processes=1)  # its data is missing
    experiment.config = stand_in('omrs/i3d_e2h.py', shapes)
    running.run(experiment, [0], tmp_path, processes=1)
    tables.write_summary([experiment], tmp_path)
    (row,) = rows(tmp_path / 'table.csv')
    assert (row['published'], row['seeds']) == ('66.3', '1 (1 failed)')


def test_a_figures_sweep_is_a_config_and_a_mistyped_key_runs_nothing():
    planned = running.plan([CONFIGS / 'dirp/ablations/sweep_k_h2u.py'], None, None)
    assert [run.config.objectives.intra.neighbours for run in planned] == [1, 2, 5, 10, 20]
    with pytest.raises(InputError, match="Did you mean 'neighbours'"):
        running.plan([CONFIGS / 'dirp/i3d_h2u.py'], {'objectives.intra.neighbors': [1, 2]}, None)


def test_methods_are_compared_on_each_set_of_data(clips, shapes, tmp_path):
    paths = [CONFIGS / f'baselines/{name}_videos_small.py' for name in ('source_only', 'jan')]
    options = stand_in_options(load_config(paths[0]), clips, steps=6) | dict(report=False)
    options = {key: value for key, value in options.items() if not key.startswith('data.')}
    experiments = running.plan(paths, None, options, [clips, shapes])
    for experiment in experiments:
        running.run(experiment, [0], tmp_path, processes=1)
    assert [experiment.results[0]['scored'] for experiment in experiments] == [7, 11, 7, 11]
    first, second = (100 * experiment.results[0]['top1'] for experiment in experiments[2:])
    lines = tables.write_summary(experiments, tmp_path).splitlines()
    assert lines[0] == f'| config | {clips.name} | {shapes.name} | mean |'
    cells = f'{first:.1f} | {second:.1f} | {(first + second) / 2:.1f}'
    assert lines[3] == f'| baselines/jan_videos_small | {cells} |'


def test_a_config_runs_on_another_task_beside_that_tasks_published_figure(tmp_path):
    path = CONFIGS / 'baselines/ta3n_u2h.py'
    tasks = [CONFIGS / f'_base_/data/{task}.py' for task in ('h2u', 'epic_d1_d2')]
    experiments = running.plan([path], None, None, tasks) + running.plan([path], None, None)
    assert experiments[0].config.data.source == 'data/h2u/source.csv'
    assert list(map(published_figures().of, experiments)) == [90.5, None, 81.4]
    with pytest.raises(InputError, match='has no source'):
        running.plan([path], None, None, [tmp_path])
