"""Made-up runs to render, and a reader of the pages."""

from dataclasses import replace
from html.parser import HTMLParser
from xml.etree.ElementTree import Element, TreeBuilder

import numpy as np

from mmi2v.predictions import Prediction
from mmi2v.visualization.report import render_report
from mmi2v.visualization.report_data import Embedding, ReportData, StageSummary, Strip, Video
from mmi2v.visualization.track import Band, Track

HOSTILE = '"\'><script>document.title=1</script><img src=x> {{7*7}} &amp;'
_VOID_TAGS = {'meta', 'link', 'img'}


def frame(colour=(200, 30, 30), size=(24, 32)):
    return np.full((*size, 3), colour, np.uint8)


def embedding(count=6, classes=2):
    source, target = np.random.default_rng(0).normal(size=(2, count, 8))
    labels = np.arange(count) % classes
    return Embedding('Features', source, labels, target, labels)


def video(name, label, confidence, note='', answer=None, status=None, track=None):
    status = status or ('labelled' if label else 'unreadable')
    return Video(Prediction(name, label, confidence, note, status), answer, track)


def stage(name='train', history=None, counts=(3, 1), **fields):
    if history is None:
        history = [dict(step=1, loss=2.0), dict(step=2, loss=1.0)]
    return StageSummary(name, 65.0, history, list(counts), **fields)


def run(**changes):
    """Two classes and five videos: three right, one wrong and one unreadable."""
    videos = [
        video('a.mp4', 'cat', 0.9, answer='cat'),
        video('b.mp4', 'cat', 0.6, 'ends early', answer='dog'),
        video('c.mp4', None, None, 'no video stream', answer='dog'),
        video('d.mp4', 'dog', 0.8, answer='dog'),
        video('e.mp4', 'cat', 0.7, answer='cat'),
    ]
    data = ReportData(
        title='pets',
        classes=['cat', 'dog'],
        source_counts=[10, 30],
        stages=[stage()],
        videos=videos,
        is_calibrated=True,
        before=embedding(),
        after=embedding(),
        strips=[Strip(videos[0], [0, 7], [frame(), frame()], [0.1, 0.85])],
        outlier_meaning='How unlike the source a frame is.',
        thumbnail=lambda position: frame(),
    )
    return replace(data, **changes)


def run_named(name):
    """A run with ``name`` wherever a user's text can go."""
    videos = [
        video(name, name, 0.5, name, name, track=Track.of(0, 9, [Band(0, 5, name, 0.5)])),
        video(name, None, None, name, name),
    ]
    return run(
        title=name,
        classes=[name, name],
        stages=[stage(name, [{'step': 1, name: 1.0}], top1=0.0)],
        videos=videos,
        strips=[Strip(videos[0], [0], [frame()], [0.5])],
    )


class _Reader(HTMLParser):
    def __init__(self):
        super().__init__()
        self.builder = TreeBuilder()
        self.depth = 0

    def handle_starttag(self, tag, attributes):
        self.builder.start(tag, dict(attributes))
        self.depth += 1
        if tag in _VOID_TAGS:
            self.handle_endtag(tag)

    def handle_endtag(self, tag):
        assert self.builder.end(tag).tag == tag, f'</{tag}> closes another element'
        self.depth -= 1

    def handle_data(self, data):
        if self.depth:
            self.builder.data(data)


def page_of(data) -> Element:
    reader = _Reader()
    reader.feed(render_report(data).encode().decode())  # encoding fails on a stray surrogate
    return reader.builder.close()


def part(page, identifier):
    return page.find(f'.//*[@id="{identifier}"]')


def text(element):
    return ' '.join(''.join(element.itertext()).split())


def texts(element, path):
    return [text(found) for found in element.iterfind(path)]


def rows(element):
    """Each table row's cells, without those that hold only a bar."""
    return [list(filter(None, map(text, row))) for row in element.iter('tr')]
