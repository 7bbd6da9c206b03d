"""The ``mmi2v`` command. Each action imports what it needs, so that ``--help`` is instant."""

import argparse
import importlib
import sys
from collections.abc import Sequence
from pathlib import Path

from . import __version__, adapt, export, predict
from .apis.predicting import list_videos_to_label
from .apis.recipes import recipe_names
from .errors import exit_on_error, explained
from .options import add_cfg_options
from .timelines.formats import TIMELINE_FORMATS, events_as, require_one_video


def main(argv: Sequence[str] | None = None) -> None:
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

    add = reader('predict', _predict, 'label new videos, and print the rows as CSV').add_argument
    add('videos', nargs='+', metavar='VIDEO_OR_FOLDER')
    add('--out', type=Path, metavar='FILE', help='write the CSV here instead')
    add('--segments', action='store_true', help='say what happens when, as segments.csv does')
    add(
        '--format',
        choices=TIMELINE_FORMATS,
        help='the form of --segments (default: vtt for --out NAME.vtt, activitynet for NAME.json)',
    )

    reader('export', _export, "write a recognizer for mmaction2's inference API")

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
    from .fileio.keeping import require_not_media, write_keeping
    from .predictions import events_of, format_predictions

    if given.out:
        require_not_media(given.out)
    by_suffix = {'.vtt': 'vtt', '.json': 'activitynet'}.get(Path(given.out or '').suffix.lower())
    timeline_format = given.format or (given.segments and (by_suffix or 'csv'))
    if timeline_format == 'vtt':
        require_one_video(video.name for video in list_videos_to_label(given.videos))
    predictions = predict(given.run, given.videos)
    text = format_predictions(predictions)
    if timeline_format:
        paths = [prediction.path for prediction in predictions]
        text = events_as(timeline_format, events_of(predictions), paths)
    if given.out:
        write_keeping(given.out, text)
    else:
        _print(text)
    if all(prediction.status == 'unreadable' for prediction in predictions):
        sys.exit('error: No video could be read.')


def _export(given: argparse.Namespace) -> None:
    _print('\n'.join(map(str, export(given.run))))


def _check(given: argparse.Namespace) -> None:
    from .apis.check import check

    result = check(given.paths, given.answers)
    _print(result.text)
    sys.exit(not result.ok)


def _cache(given: argparse.Namespace) -> None:
    from .fileio.cache import cache_folder, cache_sizes, clear_cache

    folder = cache_folder(given.dir)
    if given.clear:
        clear_cache(folder)
    sizes = (f'{part:9} {size / 2**20:10,.1f} MB' for part, size in cache_sizes(folder).items())
    _print('\n'.join([str(folder), *sizes]))


def _print(text: str) -> None:
    """File names go out as the bytes that they have on disk."""
    sys.stdout.buffer.write(text.rstrip('\n').encode('utf-8', 'surrogateescape') + b'\n')
    sys.stdout.buffer.flush()
