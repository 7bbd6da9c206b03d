"""The benchmark's rows by name."""

import shutil
from collections.abc import Iterator, Sequence

from ..log import logger
from .apart import start_quietly
from .commands import Commands
from .loading import make_720p, time_loading
from .overhead import time_objectives
from .timing import Row
from .training import Workload, time_predicting, time_training


def measure(
    names: Sequence[str], workload: Workload, commands: Commands | None
) -> Iterator[tuple[str, Row]]:
    start_quietly()
    for name in names:
        if name in ('load_720p', 'label_recording') and not shutil.which('ffmpeg'):
            logger.error(f'{name} is left out: it needs ffmpeg on PATH to make its videos.')
        elif commands and name.startswith(('label_', 'adapt_')):
            yield name, commands.measure(name)
        else:
            yield name, _measure(name, workload)


def _measure(name: str, workload: Workload) -> Row:
    if name == 'predict':
        return time_predicting(workload)
    if name.startswith('load_'):
        videos = workload.videos
        videos = make_720p(videos, workload.folder / '720p') if name == 'load_720p' else videos
        frames = 1 if name == 'load_frame' else 16
        one_read = name == 'load_xvid_one_read'
        return time_loading(videos, workload.folder / name, frames, workload.size, one_read)
    row = time_training(name, workload)
    if name == 'train_dirp':
        for size in (10_000, 100_000):
            taken = time_objectives(size, workload.batch)
            row[f'objectives_seconds_{size}'] = taken
            row[f'objectives_share_{size}'] = taken * row['ours']
    return row
