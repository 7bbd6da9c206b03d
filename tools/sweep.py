"""Run configs, or a sweep of one setting, over several seeds. Write a table and a plot.

Finished runs are skipped, so the same command goes on after a break.
"""

import argparse
import sys
from pathlib import Path

from mmi2v.cores import share_cores_politely
from mmi2v.errors import exit_on_error
from mmi2v.options import KeyValues, add_cfg_options


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add('configs', nargs='+', type=Path, metavar='CONFIG')
    add(
        '--data',
        nargs='+',
        type=Path,
        default=[],
        help='run every config on each of these: a file of configs/_base_/data, or a folder that '
        'holds source/, target/ and answers.csv',
    )
    add('--out', type=Path, default=Path('work_dirs/sweep'), help='default: work_dirs/sweep')
    add('--seeds', nargs='+', type=int, default=[0, 1, 2], help='default: 0 1 2')
    add('--vary', nargs='+', action=KeyValues, metavar='KEY=A,B,C', help='each key in turn')
    add('--processes', type=int, default=1, help='for each run, as in dist_train.sh')
    add_cfg_options(parser)
    given = parser.parse_args()

    from mmi2v.sweep.running import plan, run
    from mmi2v.sweep.tables import write_summary

    experiments = plan(given.configs, given.vary, given.cfg_options, given.data)
    for experiment in experiments:
        run(experiment, list(dict.fromkeys(given.seeds)), given.out, given.processes)
    print(write_summary(experiments, given.out))
    sys.exit(any(experiment.failures for experiment in experiments))


if __name__ == '__main__':
    share_cores_politely()
    with exit_on_error():
        main()
