"""The loader's rows, on one core."""

import itertools
import subprocess
import time
from collections.abc import Sequence
from pathlib import Path

import cv2
import torch

from ..clips.reading import ClipReader, ClipShape
from ..datasets.pipeline import Pipeline, clips_of
from ..fileio.examine import examine
from ..fileio.store import FrameStore, pack_key
from ..structures.segment import Segment
from .stock import StockViews
from .timing import Row, compare

_ROUNDS = 15


def make_720p(videos: Sequence[Path], folder: Path) -> list[Path]:
    """The same footage as 1280x720 H.264, with x264's default settings."""
    folder.mkdir(exist_ok=True)
    made = [folder / f'{number}.mp4' for number in range(len(videos))]
    for source, target in zip(videos, made, strict=True):
        encoding = ['-an', '-vf', 'scale=1280:720', '-c:v', 'libx264', '-pix_fmt', 'yuv420p']
        command = [
            'ffmpeg',
            '-v',
            'error',
            '-n',
            '-i',
            str(source.absolute()),
            *encoding,
            str(target),
        ]
        subprocess.run(command, check=True, stdin=subprocess.DEVNULL)
    return made


def time_loading(
    videos: Sequence[Path], cache: Path, frames: int, size: int, one_read: bool = False
) -> Row:
    """Samples a second. A sample is a clip's weak and strong views, or one frame's weak view."""
    threads = torch.get_num_threads(), cv2.getNumThreads()
    torch.set_num_threads(1)
    cv2.setNumThreads(1)
    try:
        return _time_loading(videos, FrameStore(cache), ClipShape(frames, size), one_read)
    finally:
        torch.set_num_threads(threads[0])
        cv2.setNumThreads(threads[1])


def _time_loading(
    videos: Sequence[Path], store: FrameStore, clip: ClipShape, one_read: bool
) -> Row:
    started = time.perf_counter()
    segments = [examine(Segment(path.name, path), store, lambda: None) for path in videos]
    build_seconds = (time.perf_counter() - started) / len(videos)

    strong = [False, True] if clip.frames > 1 else [False]
    weak = [
        dict(type='SampleClip', mode='consecutive'),
        dict(type='CropClip'),
        dict(type='FlipClip'),
    ]
    pipelines = [
        Pipeline([*weak, *[dict(type='RandAugmentClip')] * is_strong, dict(type='RenderClip')])
        for is_strong in strong
    ]
    stock_views = StockViews(clip.frames, clip.height_width[0], strong, one_read)
    seeds = itertools.count()

    def ours() -> None:
        for segment in segments:
            reader = ClipReader(segment, store)
            seed = next(seeds)
            for pipeline in pipelines:
                clips_of(pipeline(reader, clip, seed, next(seeds)))

    def stock() -> None:
        for path in videos:
            stock_views(path)

    row = compare(ours, stock, len(videos), _ROUNDS)
    stored = sum(store.frames_path(pack_key(segment)).stat().st_size for segment in segments)
    saved = 1 / row['stock'] - 1 / row['ours']
    return row | dict(
        store_seconds_per_video=build_seconds,
        store_megabytes_per_video=stored / len(videos) / 2**20,
        store_size_over_originals=stored / sum(path.stat().st_size for path in videos),
        **(dict(store_pays_after_epochs=build_seconds / saved) if saved > 0 else {}),
    )
