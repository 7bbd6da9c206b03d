"""Made-up runs to render, and a reader of the pages."""

from dataclasses import replace
from html.parser import HTMLParser
from xml.etree.ElementTree import Element, TreeBuilder

import numpy as np

from mmi2v.visualization.report import render_report
from mmi2v.visualization.report_data import Embedding, ReportData, StageSummary, Strip, Video

HOSTILE = '"\'><script>document.title=1</script><img src=x> {{7*7}} &amp;'
_VOID_TAGS = {'meta', 'link', 'img'}


def frame(colour=(200, 30, 30), size=(24, 32)):
    return np.full((*size, 3), colour, np.uint8)


def embedding(count=6, classes=2):
    rng, labels = np.random.default_rng(0), np.arange(count) % classes
    return Embedding(rng.normal(size=(count, 8)), labels, rng.normal(size=(count, 8)), labels)


def stage(name='train', history=None, counts=(3, 1), **fields):
    if history is None:
        history = [dict(step=1, loss=2.0), dict(step=2, loss=1.0)]
    return StageSummary(name, 65.0, history, list(counts), **fields)


def run(**changes):
    """Two classes and five videos: three right, one wrong and one unreadable."""
    videos = [
        Video('a.mp4', 0, 0.9, answer=0),
        Video('b.mp4', 0, 0.6, 'ends early', answer=1),
        Video('c.mp4', None, 0.0, 'no video stream', answer=1),
        Video('d.mp4', 1, 0.8, answer=1),
        Video('e.mp4', 0, 0.7, answer=0),
    ]
    data = ReportData(
        title='pets',
        classes=['cat', 'dog'],
        source_counts=[10, 30],
        stages=[stage()],
        videos=videos,
        before=embedding(),
        after=embedding(),
        strips=[Strip(videos[0], [0, 7], [frame(), frame()], [0.1, 0.85])],
        outlier_meaning='How unlike the source a frame is.',
        thumbnail=lambda position: frame(),
    )
    return replace(data, **changes)


def run_named(name):
    """A run with ``name`` wherever a user's text can go."""
    videos = [Video(name, 0, 0.5, name, answer=1), Video(name, None, 0.0, name, answer=0)]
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
