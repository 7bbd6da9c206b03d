from dataclasses import replace

import numpy as np
import pytest
from visualization.made_up_run import (
    HOSTILE,
    embedding,
    frame,
    page_of,
    part,
    rows,
    run,
    run_named,
    stage,
    text,
    texts,
    video,
)

from mmi2v.visualization.report import render_report
from mmi2v.visualization.report_data import Selection, Strip
from mmi2v.visualization.track import Band, Track


def tiles(element):
    return dict(zip(texts(element, './/dt'), texts(element, './/dd/b'), strict=True))


def section_names(page):
    return [section.get('id') for section in page.iter('section')]


def test_summary_counts_an_unreadable_video_as_wrong():
    assert tiles(part(page_of(run()), 'summary')) == {
        'Accuracy': '60.0%',
        'Expected accuracy': '75%',
        'Videos': '5',
        'None of these': '0',
        'Given': '0',
        'Unreadable': '1',
    }


def test_the_page_opens_with_the_videos_and_ends_with_training():
    videos = [
        video('a', 'cat', 0.9, track=Track.of(0, 60, [Band(15, 30, 'cat', 0.9)])),
        video('b', None, 0.7, status='none'),
        video('c', 'none', 1.0, status='given'),
        video('d', 'dog', 1.0, status='given'),
    ]
    page = page_of(run(videos=videos))
    names = section_names(page)
    assert names[:4] == ['classes', 'none', 'timelines', 'uncertain'] and names[-1] == 'stages'
    assert tiles(part(page, 'summary')) == {
        'Expected accuracy': '80%',  # a person's labels are no credit to the model
        'Videos': '4',
        'None of these': '2',
        'Given': '2',
        'Unreadable': '0',
    }
    assert texts(part(page, 'none'), './/figcaption') == ['none given c', 'none 70% b']
    assert texts(part(page, 'uncertain'), './/figcaption') == ['cat 90% a']
    (band,) = part(page, 'timelines').findall('.//svg/svg')
    assert (band.get('x'), band.get('width')) == ('25.0%', '25.0%')
    assert band.findtext('title') == 'cat, 0:15 to 0:30, 90%'


def test_confidence_that_is_not_calibrated_is_not_called_an_accuracy():
    figures = tiles(part(page_of(run(is_calibrated=False)), 'summary'))
    assert 'Expected accuracy' not in figures and figures['Mean confidence'] == '75%'


@pytest.mark.parametrize(
    ('confidence', 'answer', 'is_guessing'),
    [(0.55, None, True), (0.7, None, False), (0.99, 'dog', True), (0.55, 'cat', False)],
)
def test_a_run_near_chance_is_called_guessing(confidence, answer, is_guessing):
    page = page_of(run(videos=[video('a', 'cat', confidence, answer=answer)]))
    assert ('no better than guessing' in text(page)) == is_guessing


def test_none_is_an_answer_and_a_prediction_like_any_class():
    videos = [video('a', None, 0.9, answer=answer, status='none') for answer in ('none', 'dog')]
    header, *body = rows(part(page_of(run(videos=videos)), 'confusion'))
    assert header[1:] == ['dog', 'none', 'Right']
    assert body == [['dog', '0', '1', '0.0%'], ['none', '0', '1', '100.0%']]


def test_accuracy_covers_only_the_videos_with_answers():
    page = page_of(run(videos=[video('a', 'cat', 0.9, answer='cat'), video('b', 'dog', 0.9)]))
    assert tiles(part(page, 'summary'))['Accuracy'] == '100.0%'


def test_accuracy_per_stage_shows_each_change():
    stages = [stage(name, top1=top1) for name, top1 in dict(a=0.0, b=0.625, c=0.6, d=0.6).items()]
    assert rows(part(page_of(run(stages=stages)), 'accuracy')) == [
        ['a', '0.0%'],
        ['b', '62.5%', '+62.5 points'],
        ['c', '60.0%', '-2.5 points'],
        ['d', '60.0%', 'no change'],
    ]


def test_each_class_has_its_count_and_its_videos_from_the_surest_down():
    section = part(page_of(run(source_counts=[20, 0])), 'classes')
    assert texts(section, './/header') == [
        'cat 3 videos (75.0%), from 20 source items',
        'dog 1 video (25.0%), from its name alone',
    ]
    assert texts(section, './/p[@class="file"]') == ['a.mp4', 'e.mp4', 'b.mp4', 'd.mp4']
    assert [bar.get('width') for bar in section.iter('rect')] == ['100.0%', '33.3%']


def test_stage_and_selection_show_their_own_counts():
    selection = Selection([2, 0], 1.0, 0.75, [0.5, 1.0])
    page = page_of(run(stages=[stage(counts=[1, 3], selection=selection)]))
    assert rows(part(page, 'stages')) == [['cat', '1'], ['dog', '3']]
    section = part(page, 'selection')
    assert rows(section) == [['cat', '2'], ['dog', '0']]
    assert tiles(section) == {
        'Chosen videos': '2',
        'Purity': '100.0%',
        'Without selection': '75.0%',
    }
    assert section.find('.//polyline').get('points') == '0.0,50.0 100.0,0.0'


def test_matrix_has_answers_as_rows_and_a_column_for_unreadable_videos():
    header, *body = rows(part(page_of(run()), 'confusion'))
    assert header[1:] == ['cat', 'dog', 'Unreadable', 'Right']
    assert body == [['cat', '2', '0', '0', '100.0%'], ['dog', '1', '1', '1', '33.3%']]


def test_notes_list_unreadable_files_first():
    assert rows(part(page_of(run()), 'notes'))[1:] == [
        ['c.mp4', 'Unreadable', 'no video stream'],
        ['b.mp4', 'cat', 'ends early'],
    ]


def test_one_video_without_answers():
    data = run(
        videos=[video('a', 'dog', 0.5)], stages=[stage(selection=Selection([0, 1]))], strips=[]
    )
    page = page_of(replace(data, before=embedding(1), after=embedding(1)))
    assert section_names(page) == ['classes', 'uncertain', 'embeddings', 'selection', 'stages']
    assert [link.get('href')[1:] for link in page.iter('a')] == section_names(page)
    assert 'Accuracy' not in tiles(part(page, 'summary')) and 'mmi2v review' in text(page)
    assert tiles(part(page, 'selection')) == {'Chosen videos': '1'}
    assert '1 class got no video.' in text(part(page, 'classes'))


def test_a_run_with_nothing_readable():
    data = run(videos=[video('a', None, np.nan)], stages=[stage(history=[], counts=[0, 0])])
    page = page_of(replace(data, before=embedding(0), after=embedding(0), strips=[]))
    assert section_names(page) == ['classes', 'notes']
    assert tiles(part(page, 'summary'))['Expected accuracy'] == '–'


def test_a_huge_run_makes_a_small_page_that_states_its_caps():
    classes = 10_000
    videos = [
        video(f'{n}.mp4', f'class{(n + 1) % classes}', 0.5, 'ends early', f'class{n % classes}')
        for n in range(20_000)
    ]
    videos += [video('odd.mp4', 'class77', 0.5, answer='class5')] * 3
    history = [{'step': step, 'loss': 1 / step} for step in range(1, 5000)]
    data = run(
        classes=[f'class{label}' for label in range(classes)],
        source_counts=[1] * classes,
        stages=[stage(history=history, counts=[2] * classes, selection=Selection([1] * classes))],
        videos=videos,
        before=embedding(5000, classes),
        after=embedding(5000, classes),
        strips=[Strip(videos[0], list(range(50)), [frame()] * 50, [0.0] * 50)] * 30,
    )
    assert len(render_report(data)) < 400_000
    page = page_of(data)
    assert texts(part(page, 'classes'), './/header')[0].startswith('class77 5 videos')
    assert rows(part(page, 'confusion'))[1] == ['class5', 'class77', '3', '60.0%']
    for cap in (
        'Showing the 24 largest of 10,000 classes. The rest hold 19,952 videos.',
        'Showing the 12 largest of 10,000 classes. The rest hold 19,976 videos.',
        '600 of 5,000 source items and 600 of 5,000 videos.',
        '9,990 other classes',
        'Showing 12 of 20,003 labelled videos',
        'Showing 12 of 50 scored frames.',
        'Showing 8 of 30 sample videos.',
        'Showing 20 of 10,001 kinds of mistake.',
        'Showing 100 of 20,000 files',
    ):
        assert cap in text(page)


@pytest.mark.parametrize(
    ('name', 'shown'),
    [
        ('<b a="1">\'&amp;{{7}}', '<b a="1">\'&amp;{{7}}'),
        ('猫 קפיצה 🎬', '猫 קפיצה 🎬'),
        ('caf\udce9\ud800', r'caf\xe9\ud800'),
        ('a\n\x00\u202eb', r'a\n\x00\u202eb'),
    ],
)
def test_names_stay_text(name, shown):
    page = page_of(run_named(name))
    assert set(texts(page, './/bdi')) == {shown}
    assert {found.get('title') for found in page.iterfind('.//bdi[@title]')} == {shown}
    assert text(page.find('.//title')).startswith(shown)


def test_a_long_name_keeps_both_ends():
    data = run_named(f'start{"x" * 100_000}end')
    assert len(render_report(data)) < 60_000
    for name in texts(page_of(data), './/bdi'):
        assert name.startswith('start') and name.endswith('end') and '…' in name


def test_page_refers_to_nothing_outside_itself():
    page = page_of(run_named(HOSTILE))
    assert page.find('.//script') is None
    links = [element.get(key) for element in page.iter() for key in ('src', 'href')]
    assert all(link.startswith(('data:', '#')) for link in filter(None, links))
    assert 'url(' not in page.findtext('.//style')


def test_one_mistake_in_many_does_not_round_to_perfect():
    videos = [video('a', 'cat', 0.9, answer='cat')] * 9999 + [video('b', 'dog', 0.9, answer='cat')]
    page = page_of(run(videos=videos))
    assert tiles(part(page, 'summary'))['Accuracy'] == '>99.9%'
    assert texts(part(page, 'classes'), './/header')[1].startswith('dog 1 video (<0.1%)')
