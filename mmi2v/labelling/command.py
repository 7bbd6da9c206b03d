"""The arguments and the output of a command that labels videos."""

import argparse
import sys
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

from ..predictions import Prediction, events_of, format_predictions
from ..structures.segment import Segment
from ..timelines.formats import TIMELINE_FORMATS, events_as, require_one_video

_FORMAT_BY_SUFFIX = {'.vtt': 'vtt', '.json': 'activitynet'}


def add_labelling_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add('videos', nargs='+', metavar='VIDEO_OR_FOLDER')
    add('--out', type=Path, metavar='FILE', help='write the CSV here instead')
    add('--segments', action='store_true', help='say what happens when, as segments.csv does')
    add(
        '--format',
        choices=TIMELINE_FORMATS,
        help='the form of --segments (default: vtt for --out NAME.vtt, activitynet for NAME.json)',
    )


def label_and_report(
    given: argparse.Namespace, label: Callable[[Sequence[Segment]], Iterable[Prediction]]
) -> None:
    """Rows that go to the screen are printed as they are ready."""
    from ..fileio.keeping import require_not_media, write_keeping
    from .videos import list_videos_to_label

    if given.out:
        require_not_media(given.out)
    listed = list_videos_to_label(given.videos)
    by_suffix = _FORMAT_BY_SUFFIX.get(Path(given.out or '').suffix.lower(), 'csv')
    timeline_format = given.format or (by_suffix if given.segments else None)
    if timeline_format == 'vtt':
        require_one_video(video.name for video in listed)
    is_streamed = not given.out and not timeline_format
    predictions: list[Prediction] = []
    for prediction in label(listed):
        if is_streamed:
            text = format_predictions([prediction])
            print_text(text.partition('\n')[2] if predictions else text)
        predictions.append(prediction._replace(scores={}))  # which would fill the memory
    if not predictions:  # another process reports them
        return
    text = format_predictions(predictions)
    if timeline_format:
        text = events_as(timeline_format, events_of(predictions), [row.path for row in predictions])
    if given.out:
        write_keeping(given.out, text)
    elif not is_streamed:
        print_text(text)
    if all(prediction.status == 'unreadable' for prediction in predictions):
        sys.exit('error: No video could be read.')


def print_text(text: str) -> None:
    """File names go out as the bytes that they have on disk."""
    sys.stdout.buffer.write(text.rstrip('\n').encode('utf-8', 'surrogateescape') + b'\n')
    sys.stdout.buffer.flush()
