"""Time mmi2v and a peer in turn on the same work. A ratio above 1 means we are faster."""

import argparse
import json
import tempfile
from pathlib import Path

from mmi2v.errors import InputError, exit_on_error, require_choice

ROWS = (
    'load_xvid',
    'load_xvid_one_read',
    'load_720p',
    'load_frame',
    'train_frames',
    'train_fixmatch',
    'train_dirp',
    'predict',
)
COMMAND_ROWS = ('adapt_cold', 'label_clips', 'label_recording', 'label_one')


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add('rows', nargs='*', metavar='ROW', help=f'default: {", ".join(ROWS)}')
    add(
        '--source', type=Path, metavar='DIR', help=f'photos by class, for {", ".join(COMMAND_ROWS)}'
    )
    add('--videos', type=Path, required=True, metavar='DIR', help="real clips, such as UCF101's")
    add('--json', type=Path, metavar='FILE', help='write {row: {ours, stock, ratio, ...}}')
    add('--count', type=int, default=10, help='the most videos for other rows (default: 10)')
    add('--clips', type=int, default=200, help='the most that a command labels (default: 200)')
    add('--seconds', type=int, default=600, help="the recording's length (default: 600)")
    add('--batch', type=int, default=4, help='clips in a pass (default: 4)')
    add('--size', type=int, default=224, help="a frame's side (default: 224)")
    add('--rounds', type=int, default=7, help='timed rounds of each model row (default: 7)')
    add('--float32', action='store_true', help='float32 against float32, on any device')
    add('--tuned-stock', action='store_true', help='let stock keep freed memory, as mmi2v does')
    return parser.parse_args()


def main() -> None:
    given = parse_arguments()
    for name in given.rows:
        require_choice('A row', name, ROWS + COMMAND_ROWS)
        if name in COMMAND_ROWS and not given.source:
            raise InputError(f'{name} needs --source, a folder of photos for each class.')
    names = given.rows or ROWS + (COMMAND_ROWS if given.source else ())

    from mmi2v.benchmark.commands import Commands
    from mmi2v.benchmark.rows import measure
    from mmi2v.benchmark.training import Workload
    from mmi2v.engine.device import describe_device
    from mmi2v.fileio.domains import list_unlabelled
    from mmi2v.fileio.keeping import write_keeping

    videos = [segment.path for segment in list_unlabelled(given.videos)]
    precision = 'float32' if given.float32 else 'auto'
    results = {}
    print(describe_device())
    with tempfile.TemporaryDirectory() as folder:
        sizes = given.size, given.batch, given.rounds
        workload = Workload(
            videos[: given.count], Path(folder), *sizes, precision, given.tuned_stock
        )
        commands = None
        if given.source:
            commands = Commands(given.source, videos[: given.clips], Path(folder), given.seconds)
        for name, row in measure(names, workload, commands):
            results[name] = row
            ours, stock, ratio, *_ = row.values()
            print(f'{name:20} ours {ours:9.3f}/s  stock {stock:9.3f}/s  ratio {ratio:6.2f}')
            for key, value in list(row.items())[3:]:
                print(f'    {key} {value:.3g}', flush=True)
            if given.json:
                write_keeping(given.json, json.dumps(results, indent=1) + '\n')


if __name__ == '__main__':
    with exit_on_error():
        main()
