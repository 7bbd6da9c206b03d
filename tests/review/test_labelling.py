import csv
import io
import re
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest
from review.made_up_folder import CLASSES, CLIPS, HOSTILE, given, make_folder

from mmi2v.fileio.added_classes import added_classes, keep_added_classes
from mmi2v.fileio.domains import DataSettings
from mmi2v.fileio.label_file import LabelFile
from mmi2v.review.server import make_app, open_review
from mmi2v.visualization.catalogue import Doubt
from mmi2v.workflow.corrections import gather_labels
from mmi2v.workflow.doubts import find_rivals
from mmi2v.workflow.work_folder import WorkFolder


def label(client, keys, text):
    return client.post('/T/label', data=dict(keys=keys, label=text)).json


def listed(client, **query):
    page = client.get('/T/browse', query_string=query).text.partition('id="examples"')[0]
    return re.findall(r'<p class="file"><bdi title="(\w+)\.avi"', page)


def downloaded(client, name):
    return list(csv.reader(io.StringIO(client.get(f'/T/download/{name}').text)))[1:]


def stretch(client, key, old, new):
    names = 'old_start', 'old_end', 'old_label', 'start', 'end', 'label'
    form = dict(zip(names, (*old, *new), strict=True), keys=key)
    return client.post('/T/stretch', data=form).json


def timeline(client):
    rows = downloaded(client, 'segments.csv')
    return [
        (float(start), float(end), label) for path, start, end, label, _ in rows if 'long' in path
    ]


def test_browsing_filters_by_class_status_confidence_and_name(client, keys):
    label(client, keys['c'], 'cat')
    assert listed(client, label='cat') == ['a', 'b', 'c', 'long']
    assert listed(client, label='cat', order='unsure', status='labelled') == ['b', 'a', 'long']
    assert listed(client, status='given') == ['c']
    assert listed(client, status='none') == listed(client, label='none') == ['d']
    assert listed(client, status='unreadable') == listed(client, name='BRO avi') == ['broken']
    assert listed(client, lowest='60', highest='70') == ['b', 'd']
    assert listed(client, among='suggested') == ['b', 'd']


def test_a_typed_label_must_name_one_class(client, folder, keys):
    assert "Did you mean 'cat'" in label(client, keys['a'], 'cst')['error']
    assert given(folder) == []
    label(client, f'{keys["a"]} {keys["b"]} {keys["broken"]}', ' DO')
    assert given(folder) == [('a.avi', 'dog'), ('b.avi', 'dog')]


def test_a_class_is_added_and_given_during_a_run_that_does_not_know_it(client, folder, catalogue):
    client.post('/T/classes', data=dict(name=' red fox '))
    keep_added_classes(folder, ['owl'])
    assert added_classes(folder, []) == ['red fox', 'owl']
    label(client, catalogue.videos[0].key, 'red')
    label(client, catalogue.videos[1].key, 'dog')
    videos = [entry.segment for entry in catalogue.videos]
    assert gather_labels(WorkFolder(folder), DataSettings(), videos, CLASSES).labels.tolist() == [1]
    assert given(folder) == [('a.avi', 'red fox'), ('b.avi', 'dog')]
    for name in ('', 'None', 'CAT', 'two\nlines'):
        assert 'error' in client.post('/T/classes', data=dict(name=name)).json


def test_undo_restores_each_label_but_those_that_another_tab_has_changed(client, folder, keys):
    label(client, keys['a'], 'dog')
    edit = label(client, ' '.join(keys[name] for name in 'abc'), 'none')['edit']
    label(client, keys['c'], 'cat')
    assert 'but for 1 video' in client.post('/T/undo', data=dict(edit=edit)).json['message']
    assert given(folder) == [('a.avi', 'dog'), ('c.avi', 'cat')]


def test_two_servers_lose_none_of_each_others_labels(folder, catalogue):
    def give(entry):
        return label(make_app(open_review(folder), 'T').test_client(), entry.key, 'dog')

    with ThreadPoolExecutor(5) as pool:
        assert all('edit' in answer for answer in pool.map(give, catalogue.videos[:5]))
    assert sorted(row.path for row in LabelFile(folder).read()) == sorted(CLIPS)


def test_a_row_typed_into_the_file_shows_and_can_be_removed(client, folder, keys):
    (folder / 'labels.csv').write_text('path,label\nelsewhere/b.avi,DOG\n')
    assert listed(client, label='dog', status='given') == ['b']
    client.post('/T/label', data=dict(keys=keys['b']))
    assert given(folder) == []
    (folder / 'labels.csv').write_text('path,label\nb.avi,dig\n')
    assert 'labels.csv:2' in client.get('/T/browse').text


def test_downloads_have_the_latest_labels_as_text(client, catalogue):
    label(client, catalogue.videos[4].key, 'cat')
    assert downloaded(client, 'labels.csv')[0][:2] == [f'./{CLIPS[4]}', 'cat']
    rows = downloaded(client, 'predictions.csv')
    assert rows[0] == ['a.avi', 'cat', '0.9', '', 'labelled', 'dog']
    assert rows[4] == [f'./{CLIPS[4]}', 'cat', '1.0', '', 'given', HOSTILE]
    assert downloaded(client, 'segments.csv')[0] == ['a.avi', '0', '2.0', 'cat', '0.9']


def test_moving_an_end_gives_the_time_to_the_neighbour(client, folder, keys):
    edit = stretch(client, keys['long'], (10, 20, 'dog'), ('0:12', 18, 'dog'))['edit']
    assert timeline(client) == [(0, 10, 'cat'), (10, 12, 'cat'), (12, 18, 'dog')]
    assert given(folder)[-1] == ('long.avi', 'none', '18.0', '20.0')
    stale = stretch(client, keys['long'], (10, 20, 'dog'), (10, 20, 'cat'))
    assert 'changed meanwhile' in stale['error']
    client.post('/T/undo', data=dict(edit=edit))
    assert given(folder) == []


def test_another_label_inside_a_stretch_leaves_the_rest(client, keys):
    label(client, keys['long'], 'dog')
    stretch(client, keys['long'], (0, 30, 'dog'), (5, 8, 'cat'))
    assert timeline(client) == [(0, 5, 'dog'), (5, 8, 'cat'), (8, 30, 'dog')]
    assert 'error' in stretch(client, keys['long'], (5, 8, 'cat'), (7, 6, 'cat'))


def test_windows_are_labelled_as_times_of_their_recording(client, folder, keys):
    label(client, f'{keys["long@3-5s"]} {keys["long@4-6s"]}', 'dog')
    assert given(folder) == [('long.avi', 'dog', '3.0', '6.0')]
    assert '<h2>2 videos' in client.get('/T/browse?among=windows&status=given').text


def test_a_new_run_shows_what_changed_and_which_labels_it_doubts(client, folder, catalogue, keys):
    label(client, keys['c'], 'cat')
    label(client, keys['a'], 'dog')
    a, b, c, *rest = catalogue.videos
    b = replace(b, row=b.row._replace(label='dog'))
    c = replace(c, row=c.row._replace(label=HOSTILE), doubt=Doubt('cat', 'dog', 11))
    a = replace(a, doubt=Doubt('dog', 'cat', 99))
    make_folder(folder, replace(catalogue, videos=[c, b, a, *rest]))
    assert listed(client, among='changed') == ['b']
    assert listed(client, among='doubted') == ['a', 'c']
    label(client, keys['c'], 'cat')
    assert listed(client, among='doubted') == ['a']


def test_the_most_alike_are_of_other_scenes_and_one_of_each(catalogue):
    names = [entry.segment.name for entry in catalogue.most_like(catalogue.videos[0], 9)]
    assert names == ['b.avi', 'c.avi', 'd.avi', 'long.avi@0-2s', 'long.avi@15-17s', CLIPS[4]]


@pytest.mark.parametrize('is_held_out', [True, False])
def test_only_the_wrong_label_is_doubted(is_held_out):
    truth = np.arange(40) % 2
    features = np.eye(2)[truth] + np.random.default_rng(0).normal(0, 0.1, (40, 2))
    labels = {at: truth[at] for at in range(10)} | {0: 1}
    chances = np.eye(2)[truth] * 0.9 + 0.05
    if not is_held_out:  # the model has learnt the wrong label, and only the neighbours object
        chances[0] = 0.05, 0.95
    files = ['one recording'] * 40 if is_held_out else list(map(str, range(40)))
    odds = 19 if is_held_out else 1 / 19
    assert find_rivals(features, chances, files, labels) == {0: (0, pytest.approx(odds))}
