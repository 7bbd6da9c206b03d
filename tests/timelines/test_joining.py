"""From windows' chances to timelines, their files and their scores."""

import json
import math
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mmi2v.errors import InputError
from mmi2v.fileio.domains import Domain
from mmi2v.fileio.windows import Recording
from mmi2v.structures.segment import Segment
from mmi2v.structures.tables import NONE_LABEL
from mmi2v.timelines.formats import Event, format_activitynet, format_webvtt
from mmi2v.timelines.joining import join_windows
from mmi2v.timelines.scoring import Comparison, score_timelines
from mmi2v.timelines.timeline import build_timelines

CLASSES = ['a', 'b']
# A window's chances of a, b and none. `~` is half a and half b.
CHANCES = {'a': (0.9, 0.05, 0.05), 'b': (0.05, 0.9, 0.05), '.': (0.05, 0.05, 0.9)}
CHANCES['~'] = (0.48, 0.47, 0.05)


def joined(windows, cuts=()):
    starts = np.arange(len(windows), dtype=float)
    stretches = join_windows(starts, starts + 2, np.array([CHANCES[key] for key in windows]), cuts)
    return [(round(part.start, 1), round(part.end, 1), 'ab.'[part.column]) for part in stretches]


def timeline_of(windows, spans=()):
    """A blank window is a space."""
    video = Segment('x.mp4', Path('x.mp4'), digest='x', length=9, seconds=len(windows) + 1)
    parts = [
        Segment('part', video.path, start=at, end=at + 2, length=key != ' ', is_window=True)
        for at, key in enumerate(windows)
    ]
    chances = np.array([CHANCES[key] for key in windows.replace(' ', '')])
    domain = Domain([video], recordings={video: Recording(parts, [])})
    return build_timelines(domain, chances[:, :2], chances[:, 2], {'x': spans})[0]


def test_one_odd_window_breaks_no_stretch():
    assert joined('aaabaaa.aaa') == [(0, 12, 'a')]


def test_a_boundary_lies_where_the_chances_cross_or_at_a_cut_near_it():
    assert joined('aaa~bbb....') == [(0, 4, 'a'), (4, 7.5, 'b'), (7.5, 12, '.')]
    assert joined('aaa~bbb....', [1.5, 4.4, 10]) == [(0, 4.4, 'a'), (4.4, 7.5, 'b'), (7.5, 12, '.')]


@given(st.text('ab.~', min_size=1, max_size=30), st.sets(st.integers(0, 60)))
def test_stretches_cover_the_recording_and_neighbours_differ(windows, half_seconds):
    cuts = [time / 2 for time in sorted(half_seconds) if 0 < time / 2 < len(windows) + 1]
    starts, ends, labels = zip(*joined(windows, cuts), strict=True)
    assert (0, *ends) == (*starts, len(windows) + 1)
    assert all(start < end for start, end in zip(starts, ends, strict=True))
    assert all(map(str.__ne__, labels, labels[1:], strict=False))


def test_a_recording_is_the_class_of_most_of_its_labelled_time():
    timeline = timeline_of('bbbb.........aaa   aaa')
    assert [event[1:4] for event in timeline.events(CLASSES)] == [
        (0, 4.5, 'b'),
        (13.5, pytest.approx(16.5, abs=0.1), 'a'),
        (pytest.approx(19.5, abs=0.1), 23, 'a'),
    ]
    assert timeline.chances() == pytest.approx(CHANCES['a'])
    assert timeline.note(CLASSES) == 'also shows b'
    assert timeline_of('....').chances().argmax() == 2


def test_a_persons_spans_are_kept_exactly():
    timeline = timeline_of('aaaaaaaaa', [(2.25, 2.8, 1), (2.5, 3, 1), (8, math.inf, NONE_LABEL)])
    events = [event[1:] for event in timeline.events(CLASSES)]
    assert events == [(0, 2.25, 'a', 0.9), (2.25, 3, 'b', 1), (3, 8, 'a', 0.9)]


def test_the_scores_of_a_known_case():
    true = [(0, 4, 0), (4, 6, 1), (8, math.inf, NONE_LABEL)]
    found = [(0, 3, 0), (3, 5, 1), (9, 10, 0)]
    figures = score_timelines([Comparison(0, 10, found, true)])
    assert figures == dict(time_accuracy=0.7, segment_f1=0.4)


def test_subtitles_keep_names_as_text():
    events = [Event('x.mp4', 0.5, 3725.25, '<b> --> R&D', 0.9), Event('x.mp4', 3726, 3727, 'b', 1)]
    assert format_webvtt(events) == (
        'WEBVTT\n\n00:00:00.500 --> 01:02:05.250\n&lt;b&gt; --&gt; R&amp;D\n\n'
        '01:02:06.000 --> 01:02:07.000\nb\n'
    )
    with pytest.raises(InputError, match='one video, not of 2'):
        format_webvtt([*events, Event('y.mp4', 0, 1, 'b', 1)])


def test_mmactions_localisation_metric_reads_the_activitynet_form(tmp_path):
    from mmaction.evaluation import ActivityNetLocalization

    events = [Event('v_x.mp4', 0, 4, 'a', 0.9), Event('v_x.mp4', 6, 7, 'b', 0.8)]
    (tmp_path / 'found.json').write_text(format_activitynet(events, ['v_x.mp4', 'v_y.mp4']))
    true = [dict(label='a', segment=[0, 5]), dict(label='b', segment=[5, 9])]
    (tmp_path / 'true.json').write_text(json.dumps({'v_x': dict(annotations=true)}))
    metric = ActivityNetLocalization(tmp_path / 'true.json', tmp_path / 'found.json', [0.2, 0.5])
    assert metric.evaluate()[0].tolist() == [1, 0.5]
