"""A work folder of real videos with made-up predictions, which needs no training."""

import csv
import re
import signal
import subprocess
import sys
from contextlib import contextmanager
from functools import partial

import av
import numpy as np
from PIL import Image

from mmi2v.fileio.domains import examine_domain
from mmi2v.fileio.store import FrameStore
from mmi2v.fileio.windows import WindowSettings
from mmi2v.predictions import Prediction
from mmi2v.structures.segment import Segment
from mmi2v.visualization.catalogue import Catalogue, Entry, write_catalogue
from mmi2v.visualization.track import Band, Track

HOSTILE = '"\'><img src=x onerror=document.title=1> {{7*7}} &amp; 猫'
CLASSES = ['cat', 'dog', HOSTILE]
CLIPS = ['a.avi', 'b.avi', 'c.avi', 'd.avi', f'={HOSTILE}.avi']


def write_video(path, seconds, shade=0, rate=5):
    """In a codec that no browser plays. The red of its top half is eight times the time."""
    with av.open(str(path), 'w') as container:
        stream = container.add_stream('ffv1', rate, width=48, height=32, pix_fmt='bgr0')
        for number in range(seconds * rate):
            pixels = np.full((32, 48, 3), (8 * number // rate, shade, 100), np.uint8)
            pixels[16:] = 255
            container.mux(stream.encode(av.VideoFrame.from_ndarray(pixels, 'rgb24')))
        container.mux(stream.encode())


def make_catalogue(media):
    """Cats a and b, a dog c, d of no class, a hostile one, a broken one and a recording."""
    for shade, name in enumerate(CLIPS):
        write_video(media / name, 2, 40 * shade)
    (media / 'broken.avi').write_text('no video')
    write_video(media / 'long.avi', 30)
    Image.new('RGB', (40, 30), 'green').save(media / 'photo.png')
    items = [
        Segment(name, media / name) for name in [*CLIPS, 'broken.avi', 'long.avi', 'photo.png']
    ]
    store = FrameStore.at(keeps_frames=False)
    domain = examine_domain(items, store, 'the test', WindowSettings())
    *clips, broken, long, photo = domain.everything

    def entry(segment, label, confidence, track=None):
        status = 'labelled' if label else 'none'
        return Entry(segment, Prediction(segment.name, label, confidence, '', status, 'dog'), track)

    labels = ['cat', 'cat', 'dog', None, HOSTILE]
    videos = list(map(entry, clips, labels, [0.9, 0.6, 0.8, 0.7, 0.5], strict=False))
    videos.append(Entry(broken, Prediction(broken.name, None, None, broken.note, 'unreadable')))
    track = Track.of(0.0, 30.0, [Band(0.0, 10.0, 'cat', 0.9), Band(10.0, 20.0, 'dog', 0.8)])
    videos.append(entry(long, 'cat', 0.9, track))
    parts = [entry(window, 'cat', 0.5) for window in domain.windows]
    angles = np.r_[0, 0.1, 1, 2, 3, 3, 3, np.full(len(parts), 2.5), 0]
    features = np.column_stack([np.cos(angles), np.sin(angles)])
    examples = [entry(photo, 'cat', 1.0)]
    return Catalogue(CLASSES, videos, parts, examples, features, [1, 2, 3, 4], True)


def make_folder(folder, catalogue):
    write_catalogue(folder, catalogue)
    return folder


def given(folder):
    """Each row of ``labels.csv``, without its content."""
    if not (folder / 'labels.csv').exists():
        return []
    with (folder / 'labels.csv').open(newline='', encoding='utf-8') as file:
        return [tuple(filter(None, row[:-1])) for row in csv.reader(file)][1:]


@contextmanager
def served(folder):
    """The link that ``mmi2v review`` prints, and its process."""
    command = [sys.executable, '-m', 'mmi2v', 'review', str(folder)]
    # A shell's background job hands on that it ignores Ctrl+C.
    listen = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, preexec_fn=listen) as process:
        try:
            yield re.search(r'http://\S+', process.stdout.readline())[0], process
        finally:
            process.kill()
