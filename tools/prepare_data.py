"""Build the lists of the papers' benchmarks from their unpacked archives."""

import argparse
from pathlib import Path

from mmi2v.errors import exit_on_error
from mmi2v.preparation import PROTOCOLS, TASKS, prepare_tasks


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument('tasks', nargs='+', metavar='TASK', help=', '.join(TASKS))
    parser.add_argument(
        '--archives', type=Path, default='data', help='where they are unpacked (default: data)'
    )
    parser.add_argument(
        '--out', type=Path, default='data', help='lists go to OUT/TASK/ (default: data)'
    )
    parser.add_argument(
        '--protocol',
        choices=PROTOCOLS,
        default='split',
        help="split: adapt on the target's train split and test on its test split (default); "
        'all: adapt and test on all its videos',
    )
    args = parser.parse_args()
    with exit_on_error():
        prepare_tasks(args.tasks, args.archives, args.out, args.protocol)


if __name__ == '__main__':
    main()
