"""The ``mmi2v`` command. Each action imports what it needs, so that ``--help`` is instant."""

import argparse
import importlib
import os
import sys
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from . import __version__, adapt, export
from .apis.exporting import EXPORT_FORMATS
from .apis.predicting import label_listed
from .apis.recipes import recipe_names
from .cores import share_cores_politely
from .errors import exit_on_error, explained
from .labelling.command import add_labelling_arguments, label_and_report, print_text
from .options import add_cfg_options


def main(argv: Sequence[str] | None = None) -> None:
    share_cores_politely()
    arguments = _parser().parse_args(argv)
    with exit_on_error():
        for module in vars(arguments).get('modules') or ():
            with explained(f'--import {module}'):
                importlib.import_module(module)
        arguments.action(arguments)


def _parser() -> argparse.ArgumentParser:
    about = 'Train a video classifier with no labels from its own domain.'
    parser = argparse.ArgumentParser('mmi2v', description=about)
    parser.add_argument('--version', action='version', version=__version__)
    commands = parser.add_subparsers(required=True, metavar='COMMAND')

    def command(name: str, action: object, summary: str) -> argparse.ArgumentParser:
        subparser = commands.add_parser(name, help=summary, description=summary)
        subparser.set_defaults(action=action)
        return subparser

    def reader(name: str, action: object, summary: str) -> argparse.ArgumentParser:
        subparser = command(name, action, summary)
        subparser.add_argument('run', metavar='DIR', help='the work folder of a finished run')
        subparser.add_argument(
            '--import',
            action='append',
            dest='modules',
            metavar='MODULE',
            help='a module of yours that registers parts of the model',
        )
        return subparser

    add = (adapting := command('adapt', _adapt, 'train, and label the target')).add_argument
    add('source', metavar='SOURCE', help='class folders, a labelled list, or a file of class names')
    add('target', metavar='TARGET', help='a folder or a list of unlabelled videos')
    add('--out', required=True, metavar='DIR', help='the work folder; a broken run resumes there')
    add(
        '--recipe', default='auto', help=f'{", ".join(recipe_names())}, or a config (default: auto)'
    )
    add('--answers', metavar='FILE', help="the target's true labels, used for scoring only")
    add('--labels', metavar='FILE', help='your labels for some target videos, used in training')
    add(
        '--add-class',
        action='append',
        default=[],
        dest='add_classes',
        metavar='NAME',
        help="confirm a class that your labels have and the source doesn't",
    )
    add('--force', action='store_true', help='do finished stages again')
    add('--source-only', action='store_true', help='train on the source alone, for comparison')
    add('--seed', type=int, metavar='N', help='default: 0')
    add_cfg_options(adapting)

    add = reader('review', _review, 'watch, label and retrain on a local page').add_argument
    add('--port', type=int, default=0, metavar='N', help='default: any free one')

    predicting = reader('predict', _predict, 'label new videos, and print CSV rows')
    add_labelling_arguments(predicting)
    predicting.add_argument(
        '--launcher',
        choices=('none', 'pytorch', 'slurm', 'mpi'),
        default='pytorch' if 'TORCHELASTIC_RUN_ID' in os.environ else 'none',
        help='what started the processes that share the videos (torchrun is noticed)',
    )

    add = reader('export', _export, 'write the model for use elsewhere').add_argument
    add(
        '--format',
        choices=EXPORT_FORMATS,
        default='mmaction',
        help="for mmaction2's inference API (the default), or a folder that needs no torch",
    )

    add = command('check', _check, 'examine a data set without training').add_argument
    add('paths', nargs='+', metavar='PATH', help='a folder or a list, or SOURCE and TARGET')
    add('--answers', metavar='FILE', help='check these answers against the target too')

    add = command('cache', _cache, 'show or empty the cache of frames and features').add_argument
    add('--clear', action='store_true')
    add('--dir', help='default: MMI2V_CACHE, or the user cache folder')
    return parser


def _adapt(given: argparse.Namespace) -> None:
    options = (
        'recipe',
        'answers',
        'labels',
        'add_classes',
        'source_only',
        'force',
        'seed',
        'cfg_options',
    )
    adapt(given.source, given.target, given.out, **{key: getattr(given, key) for key in options})


def _review(given: argparse.Namespace) -> None:
    from .review.server import serve

    serve(Path(given.run), given.port, given.modules or ())


def _predict(given: argparse.Namespace) -> None:
    label_and_report(given, partial(label_listed, given.run, launcher=given.launcher))


def _export(given: argparse.Namespace) -> None:
    print_text('\n'.join(map(str, export(given.run, given.format))))


def _check(given: argparse.Namespace) -> None:
    from .apis.check import check

    result = check(given.paths, given.answers)
    print_text(result.text)
    sys.exit(not result.ok)


def _cache(given: argparse.Namespace) -> None:
    from .fileio.cache import cache_folder, cache_sizes, clear_cache

    folder = cache_folder(given.dir)
    if given.clear:
        clear_cache(folder)
    sizes = (f'{part:9} {size / 2**20:10,.1f} MB' for part, size in cache_sizes(folder).items())
    print_text('\n'.join([str(folder), *sizes]))
