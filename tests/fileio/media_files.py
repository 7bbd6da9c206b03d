"""Photos and videos that show their own index and which way is up."""

import os
import shutil
import subprocess
import sys

import numpy as np
import pytest
from PIL import Image

from mmi2v.demo.drawing import write_video
from mmi2v.structures.segment import Segment

BITS = 8
H264 = '-c:v libx264 -pix_fmt yuv420p -preset veryfast -crf 12'

needs_ffmpeg = pytest.mark.skipif(
    not shutil.which('ffmpeg') and not os.environ.get('CI'), reason='ffmpeg is not installed'
)


def numbered_frame(index, height=48, width=64):
    """Red over blue on top, and the bits of ``index`` as stripes below."""
    frame = np.zeros((height, width, 3), np.uint8)
    frame[: height // 4, :, 0] = frame[height // 4 : height // 2, :, 2] = 255
    bits = index >> (np.arange(width) * BITS // width) & 1
    frame[height // 2 :] = 255 * bits[:, None]
    return frame


def index_of(frame):
    """The index that a frame shows, provided that it is upright and in RGB order."""
    height, width = frame.shape[:2]
    for x in (width // 8, 7 * width // 8):
        assert (frame[height // 8, x] > 127).tolist() == [True, False, False]
    stripes = frame[3 * height // 4, (2 * np.arange(BITS) + 1) * width // (2 * BITS), 1]
    return int((stripes > 127) @ 2 ** np.arange(BITS))


def shown(frames):
    return [index_of(frame) for frame in frames]


def make_video(path, indices=range(6)):
    write_video(path, map(numbered_frame, indices))
    return path


def make_photo(path, index=0, **options):
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(numbered_frame(index)).save(path, **options)
    return path


def make_frames(folder, numbers, template='img_{:05}.jpg'):
    for number in numbers:
        make_photo(folder / template.format(number), number)
    return folder


def touch(root, *names):
    for name in names:
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).touch()


def item_of(path, **fields):
    return Segment(path.name, path, 'test', **fields)


def ffmpeg(*arguments, data=None):
    command = ['ffmpeg', '-v', 'error', *map(str, arguments)]
    subprocess.run(command, input=data or b'', check=True, capture_output=True)


def encode(path, frames, options):
    height, width = frames[0].shape[:2]
    source = f'-f rawvideo -pix_fmt rgb24 -s {width}x{height} -r 25 -i - -threads 1'
    ffmpeg(*source.split(), *options.split(), path, data=np.stack(frames).tobytes())


def start_python(program, *arguments, **environment):
    """A separate process that can import these modules too."""
    environment = os.environ | {'PYTHONPATH': os.pathsep.join(sys.path)} | environment
    command = [sys.executable, '-c', program, *map(str, arguments)]
    return subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, text=True)
