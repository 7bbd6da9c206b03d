"""What counts as a class: names without examples, numbered classes, and folders that are none."""

import pytest
from fileio.media_files import make_frames, make_video, touch

from mmi2v.errors import InputError
from mmi2v.fileio.domains import (
    DataSettings,
    list_domains,
    list_unlabelled,
    load_domains,
    read_answers,
    require_examples,
)
from mmi2v.fileio.store import FrameStore

NAMES = ['jump', 'kick ball', 'sit, down']
DESCRIBED = {'kick ball': 'a person kicks a ball, hard'}


@pytest.fixture(autouse=True)
def inside(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    touch(tmp_path, 'target/a.mp4', 'target/b.mp4')


def listing_of(tmp_path, name, text, **settings):
    (tmp_path / name).write_text(text, encoding='utf-8')
    return list_domains(DataSettings(name, 'target', **settings))


@pytest.mark.parametrize(
    ('name', 'text'),
    [
        ('a.txt', 'jump\nkick ball: a person kicks a ball, hard\nsit, down'),
        ('a.txt', '# mine\r\njump:\r\n\r\nkick ball\ta person kicks a ball, hard\r\n"sit, down"'),
        ('a.txt', '1. jump\n2. kick ball: a person kicks a ball, hard\n3. sit, down'),
        ('a.csv', 'jump,\nkick ball,"a person kicks a ball, hard"\n"sit, down",'),
        ('a.csv', 'jump\nkick ball;a person kicks a ball, hard\n"sit, down"'),
        ('a.csv', 'Name;Description\njump;\nkick ball;a person kicks a ball, hard\nsit, down;'),
        (
            'a.csv',
            'description,name\n,jump\n"a person kicks\na ball, hard",kick\xa0ball\n,"sit, down"',
        ),
        ('a.csv', 'id,name,prompt\n9,"sit, down"\n3,jump\n4,kick ball,"{}"'),
    ],
)
def test_a_file_of_names_is_a_source(tmp_path, name, text):
    touch(tmp_path, 'jump/a.jpg', 'kick/a.jpg')
    listing = listing_of(tmp_path, name, text.format(DESCRIBED['kick ball']))
    assert (listing.classes, listing.descriptions, listing.source) == (NAMES, DESCRIBED, [])


def test_names_alone_load_and_are_refused_where_examples_are_needed(tmp_path):
    for name in 'ab':
        make_video(tmp_path / f'target/{name}.mp4')
    listing = listing_of(tmp_path, 'names.txt', 'jump\nrun: fast')
    domains = load_domains(listing, FrameStore(tmp_path / 'cache'))
    assert (domains.source.segments, domains.descriptions) == ([], {'run': 'fast'})
    for data in (listing, domains):
        with pytest.raises(InputError, match='The source has only the names of classes'):
            require_examples(data)


@pytest.mark.parametrize(
    'text', ['x 5 0\ny 5 1', 'frames/x,run\nframes/y,sit', 'path,label\nx,run\ny,sit', 'v,a\nw,b']
)
def test_a_list_of_folders_is_not_taken_for_names(tmp_path, text):
    make_frames(tmp_path / 'v', [1, 2])
    assert len(listing_of(tmp_path, 'list.csv', text).source) == 2


def test_some_classes_may_have_only_a_name(tmp_path):
    touch(tmp_path, 'source/jump/.DS_Store', 'source/run/a.jpg')
    listing = list_domains(DataSettings('source', 'target'))
    assert (listing.classes, listing.labels) == (['jump', 'run'], [1])
    with pytest.raises(InputError, match="the source has nothing for the class 'jump'"):
        require_examples(listing)
    listing = list_domains(DataSettings('source', 'target', classes={'run': '', 'sit': 'at rest'}))
    assert (listing.classes, listing.descriptions) == (['run', 'sit'], {'sit': 'at rest'})


@pytest.mark.parametrize(
    ('text', 'classes'),
    [
        ('path,label,class_name\nx.jpg,1,ring\ny.jpg,2,disc', None),
        ('path,class_id,class\nx.jpg,1,ring\ny.jpg,2,disc', None),
        ('x.jpg 1\ny.jpg 2', 'classInd.txt'),
    ],
)
def test_a_files_own_numbers_hold_for_the_source_and_the_answers(tmp_path, text, classes):
    (tmp_path / 'classInd.txt').write_text('1 ring\r\n2 disc\r\n')
    (tmp_path / 'answers.txt').write_text('a.mp4 2\nb.mp4 1')
    listing = listing_of(tmp_path, 'list.csv', text, classes=classes)
    assert (listing.classes, listing.labels) == (['ring', 'disc'], [0, 1])
    data = DataSettings('list.csv', answers='answers.txt', classes=classes)
    assert read_answers(data, listing.target, listing.classes) == [1, 0]


def test_numbers_and_names_that_disagree_are_refused(tmp_path):
    with pytest.raises(InputError, match="csv:3: class 0 is 'disc' here, but .* 0 as 'ring'"):
        listing_of(tmp_path, 'list.csv', 'path,label,class_name\nx.jpg,0,ring\ny.jpg,0,disc')


@pytest.mark.parametrize('names', [['1 person', '2 people', '3 people'], ['100 m', '400 m']])
def test_a_name_may_start_with_a_number(tmp_path, names):
    assert listing_of(tmp_path, 'names.txt', '\n'.join(names)).classes == names


@pytest.mark.parametrize('target', ['data/videos', 'data/new/june', 'data/run/unsorted'])
def test_a_target_or_work_folder_inside_the_source_is_no_class(tmp_path, target):
    touch(tmp_path, 'data/jump/a.jpg', 'data/run/a.jpg', f'{target}/a.mp4', 'data/out/config.py')
    listing = list_domains(DataSettings('data', target), [tmp_path / 'data/out'])
    assert listing.classes == ['jump', 'run']
    assert [item.name for item in listing.source] == ['jump/a.jpg', 'run/a.jpg']


@pytest.mark.parametrize(
    'names',
    [
        ['img_20240101.jpg', 'img_20240102.jpg', 'img_20240103.jpg'],
        ['IMG_4100.JPG', 'IMG_4101.JPG'],
        ['img_4100.jpg', 'img_4107.jpg'],
        ['DSC00001.JPG', 'DSC00002.JPG'],
        ['IMG_20240101_101500.jpg', 'IMG_20240101_101512.jpg', 'IMG_20240101_183000.jpg'],
    ],
)
def test_a_cameras_photos_are_not_one_videos_frames(tmp_path, names):
    touch(tmp_path / 'source/jump/day 1', *names)
    touch(tmp_path / 'target/day 1', *names)
    touch(tmp_path, 'source/run/a.jpg')
    listing = list_domains(DataSettings('source', 'target'))
    assert [item.path.name for item in listing.source] == [*names, 'a.jpg']
    assert [item.name for item in listing.target] == ['a.mp4', 'b.mp4']


@pytest.mark.parametrize('template', ['img_{:04}.jpg', '20240101_{:06}.png', 'frame_{:010}.jpg'])
def test_evenly_numbered_images_are_frames(tmp_path, template):
    touch(tmp_path / 'target/clip', *map(template.format, (5, 10, 15)))
    assert list_unlabelled(tmp_path / 'target')[-1].name == 'clip'
