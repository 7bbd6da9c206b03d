"""Score a checkpoint on a config's test videos."""

import argparse

from mmi2v.cores import share_cores_politely
from mmi2v.errors import InputError, exit_on_error
from mmi2v.options import add_run_arguments, config_from_arguments, is_plain


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add('config')
    add('checkpoint', help="a work folder's model.pth, or one of its stages'")
    add('--dump', metavar='FILE.pkl', help="write each video's scores")
    add('--show-dir', help='write a frame of each video with its label')
    add('--show', action='store_true', help='show those frames in a window')
    add('--interval', type=int, default=1, help='draw every so many videos')
    add('--wait-time', type=float, default=2, help='seconds for each window')
    add_run_arguments(parser)
    given = parser.parse_args()
    if given.dump and not given.dump.endswith(('.pkl', '.pickle')):
        parser.error('--dump needs a .pkl file')
    return given


def main() -> None:
    given = parse_arguments()
    config = config_from_arguments(given)
    config.load_from = given.checkpoint
    if is_plain(config) and (given.show or given.show_dir):
        raise InputError("To draw a plain config's results, use mmaction2's own test.py.")
    if given.show or given.show_dir:
        drawing = dict(show=given.show, out_dir=given.show_dir, interval=given.interval)
        config.default_hooks.visualization.update(drawing, enable=True, wait_time=given.wait_time)
    if given.dump:
        metrics = config.test_evaluator
        dump = dict(type='DumpResults', out_file_path=given.dump)
        config.test_evaluator = [*([metrics] if isinstance(metrics, dict) else metrics), dump]

    from mmengine.runner import Runner

    from mmi2v.workflow import StagedRunner

    (Runner if is_plain(config) else StagedRunner).from_cfg(config).test()


if __name__ == '__main__':
    share_cores_politely()
    with exit_on_error():
        main()
