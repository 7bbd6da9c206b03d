"""Draws a small data set, and compares training on the source alone with OMRS's three stages."""

import argparse
from pathlib import Path

from .. import adapt
from ..apis.recipes import shipped
from ..cores import share_cores_politely
from ..errors import exit_on_error
from .drawing import draw_shapes


def main() -> None:
    parser = argparse.ArgumentParser('python -m mmi2v.demo', description=__doc__)
    parser.add_argument('folder', nargs='?', type=Path, default=Path('work_dirs/demo'))
    folder = parser.parse_args().folder
    data = folder / 'data'
    if not (data / 'answers.csv').exists():
        draw_shapes(data)

    accuracies = {}
    for name in ('source-only', 'omrs'):
        run = adapt(
            data / 'source',
            data / 'target',
            folder / name,
            recipe=shipped('configs') / 'demo.py',
            answers=data / 'answers.csv',
            source_only=name == 'source-only',
            cfg_options=dict(cache_dir=str(folder.absolute() / 'cache')),
        )
        for stage, figures in run.metrics['stages'].items():
            accuracies[name if name == 'source-only' else f'OMRS {stage}'] = figures['top1']
    print(f'\nTop-1 accuracy on {run.metrics["videos"]} unlabelled videos')
    for name, accuracy in accuracies.items():
        print(f'  {name:14} {accuracy:6.1%}')
    print(f'Open {run.folder / "report.html"}')


if __name__ == '__main__':
    share_cores_politely()
    with exit_on_error():
        main()
