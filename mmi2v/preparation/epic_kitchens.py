"""Epic-Kitchens: segments of folders of frames, as MM-SADA splits them."""

import re
from collections.abc import Collection
from pathlib import Path

from ..errors import InputError
from .folders import survey
from .pandas_pickle import read_columns
from .problems import listing, warn
from .samples import FrameRun, Sample
from .tasks import VERBS

COLUMNS = ('video_id', 'start_frame', 'stop_frame', 'verb_class')
VIDEO_ID = re.compile(r'P\d\d_\d+')


def frame_folders(rgb: Path) -> dict[str, Path]:
    """Each video's folder, whether it is rgb/P08/P08_01 or rgb/train/D1/P08_01."""
    if not rgb.is_dir():
        return {}
    return {
        name: folder / name
        for folder, names in survey(rgb, depth=2).items()
        for name in filter(VIDEO_ID.fullmatch, names)
    }


def frame_file(folder: Path, position: int) -> Path:
    return folder / f'frame_{position + 1:010d}.jpg'


def read_segments(path: Path) -> list[tuple[str, FrameRun, str]]:
    """Video, segment and verb. A segment ends before its ``stop_frame``."""
    columns = read_columns(path)
    if missing := [name for name in COLUMNS if name not in columns]:
        raise InputError(f'{path} lacks the columns {missing}. Download the original file again.')
    if len({len(columns[name]) for name in COLUMNS}) > 1:
        raise InputError(f'{path} has columns of unequal length. Download the original file again.')
    segments = []
    for number, row in enumerate(zip(*(columns[name] for name in COLUMNS), strict=True), 1):
        match row:
            case str(video), int(start), int(stop), int(verb) if (
                1 <= start < stop and 0 <= verb < len(VERBS)
            ):
                segments.append((video, FrameRun(start - 1, stop - start), VERBS[verb]))
            case _:
                raise InputError(
                    f'{path}, row {number}: expected a video, a rising range of frames from 1 and '
                    f'a verb from 0 to {len(VERBS) - 1}, found {row}.'
                )
    return segments


def read_kitchen(kitchen: str, frames: Path, splits: Path, verbs: Collection[str]) -> list[Sample]:
    folders = frame_folders(frames / 'rgb')
    samples = [
        # A video that wasn't found is given its usual place, to be reported as missing from there.
        Sample(folders.get(video, frames / 'rgb' / video[:3] / video), verb, split, segment)
        for split in ('train', 'test')
        for video, segment, verb in read_segments(splits / f'{kitchen}_{split}.pkl')
        if verb in verbs
    ]
    return _tell_repeats_apart(samples)


def _tell_repeats_apart(samples: list[Sample]) -> list[Sample]:
    """D3 annotates two segments twice, one with two verbs, and a list takes each segment once.

    Trimming a frame from the repeat keeps every annotation, and so the published benchmark.
    """
    distinct: dict[tuple[Path, FrameRun], Sample] = {}
    repeats = []
    for sample in samples:
        assert sample.segment
        segment = sample.segment
        while (sample.path, segment) in distinct:
            if segment.frames == 1:
                raise InputError(f'{sample.path.name} has {segment} too often in its split files.')
            segment = FrameRun(segment.offset + 1, segment.frames - 1)
        if segment != sample.segment:
            repeats.append(f'{sample.path.name} at offset {sample.segment.offset}')
        distinct[sample.path, segment] = sample._replace(segment=segment)
    if repeats:
        print(f'Annotated twice, so the repeat starts a frame later: {", ".join(repeats)}')
    return list(distinct.values())


def warn_of_missing_flow(samples: list[Sample]) -> None:
    """Only configs with a flow stream need it, so its absence is no error."""
    missing = set()
    for path, _, _, segment in samples:
        if segment:
            before, _, after = path.as_posix().rpartition('/rgb/')
            flow = Path(f'{before}/flow/{after}')
            # Flow is computed for every second frame.
            if not all(frame_file(flow / axis, segment.offset // 2).is_file() for axis in 'uv'):
                missing.add(flow)
    if missing:
        warn(
            'Optical flow (u/ and v/) is absent or cut short in these folders. RGB configs will '
            f'run, and those with a flow stream will not:{listing(sorted(missing))}'
        )
