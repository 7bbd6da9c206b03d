import pytest
from fileio.media_files import make_frames, make_photo, make_video, touch

from mmi2v.errors import InputError
from mmi2v.fileio.domains import (
    DataSettings,
    list_domains,
    list_source,
    list_unlabelled,
    load_domains,
)
from mmi2v.fileio.store import FrameStore

CLUTTER = ('.DS_Store', '._a.jpg', '._a.mp4', 'Thumbs.db', '__MACOSX/a.mp4', '$RECYCLE.BIN/a.mp4')


def from_list(root, text, classes=None):
    (root / 'list.txt').write_text(text, encoding='utf-8')
    found, _, labels = list_source(DataSettings(str(root / 'list.txt'), classes=classes))
    return found, labels


def test_class_folders_hold_photos_videos_raw_frames_and_clutter(tmp_path):
    touch(tmp_path, 'run/a.JPG', 'run/day 2/b.MOV', 'run/notes.txt', 'jump/IMG_0001.jpg', 'README')
    make_frames(tmp_path / 'jump/clip', [1, 2])
    (tmp_path / 'run/loop').symlink_to(tmp_path)
    for folder in (tmp_path, tmp_path / 'run'):
        touch(folder, *CLUTTER)
    classes, items, labels = list_source(DataSettings(str(tmp_path)))
    names = ['jump/IMG_0001.jpg', 'jump/clip', 'run/a.JPG', 'run/day 2/b.MOV']
    assert (classes, [item.name for item in items], labels) == (
        ['jump', 'run'],
        names,
        [0, 0, 1, 1],
    )


def test_a_target_folder_gives_videos_and_raw_frames_at_any_depth(tmp_path):
    touch(tmp_path, 'b.MP4', 'b.jpg', 'x/y/a.avi', 'clip/1.png', 'clip/2.png', *CLUTTER)
    assert [item.name for item in list_unlabelled(tmp_path)] == ['b.MP4', 'clip', 'x/y/a.avi']


def test_a_target_list_loses_its_labels(tmp_path):
    (tmp_path / 'list.txt').write_text('a.mp4 1\nb.mp4 0')
    assert [item.label for item in list_unlabelled(tmp_path / 'list.txt')] == [None, None]


@pytest.mark.parametrize(
    ('labels', 'classes', 'expected'),
    [
        ('run jump run', None, (['jump', 'run'], [1, 0, 1])),
        ('RUN jump run run', None, (['jump', 'run'], [1, 0, 1, 1])),
        ('1 0 2.0', None, (['0', '1', '2'], [1, 0, 2])),
        ('1 run Jump', ['run', 'jump'], (['run', 'jump'], [1, 0, 1])),
        ('1 2', ['2', '1'], (['2', '1'], [1, 0])),
    ],
)
def test_labels_are_names_or_numbers(tmp_path, labels, classes, expected):
    text = '\n'.join(f'{number}.jpg {label}' for number, label in enumerate(labels.split()))
    assert from_list(tmp_path, text, classes) == expected


def test_a_classes_file_as_a_spreadsheet_saves_it(tmp_path):
    (tmp_path / 'c.csv').write_bytes('\ufeffrun ,\r\n\r\n"sit, down",\r\ncafe\u0301\r\n'.encode())
    found = from_list(tmp_path, 'a.jpg café\nb.jpg 1\nc.jpg 0', str(tmp_path / 'c.csv'))
    assert found == (['run', 'sit, down', 'café'], [2, 1, 0])


@pytest.mark.parametrize(
    ('text', 'classes', 'message'),
    [
        (
            'a.jpg 1\nb.jpg 2',
            None,
            'txt:1: the labels run from 1 to 2, but class numbers start at 0',
        ),
        ('a.jpg 1\nb.jpg 2', ['x', 'y'], 'txt:2: the label 2 is out of range'),
        ('a.jpg 0\nb.jpg 1\nc.jpg -1', None, 'txt:3: the label -1 is out of range'),
        ('a.jpg 0\nb.jpg 20240101', None, 'txt:2: the label 20240101 is over the limit of 10,000'),
        ('a.jpg 0\nb.jpg 2', None, "list.txt has nothing for the class '1'"),
        ('a.jpg run\nb.jpg', None, 'txt:2: b.jpg has no label'),
        ('path,truth\na.jpg,run', None, 'txt:2: .* a header must call that column "label"'),
        ('a.jpg runs', ['run', 'sit'], "txt:1: 'runs' is not a class. Did you mean 'run'"),
        ('a.jpg run.\nb.jpg run\nc.jpg run', None, "txt:1: 'run.' looks like 'run'"),
        ('a.jpg sit up\nb.jpg sit_up', None, "txt:2: 'sit_up' looks like 'sit up'"),
        ('a.jpg run', None, 'has 1 classes, but needs from 2 to 10,000'),
        ('a.jpg run', ['run', 'Run'], "data.classes has both 'run' and 'Run'"),
        ('a.jpg 0', list(map(str, range(10_001))), 'has over 10,000 classes'),
        ('path,label\n', None, 'holds no photos or videos'),
    ],
)
def test_wrong_labels_are_refused(tmp_path, text, classes, message):
    with pytest.raises(InputError, match=message):
        from_list(tmp_path, text, classes)


@pytest.mark.parametrize(
    ('extra', 'settings', 'message'),
    [
        ('source/sit/a.cr2', {}, "sit has files such as 'a.cr2', but no photo or video"),
        ('source/a.jpg', {}, 'a.jpg is in no class folder'),
        ('empty/notes.txt', dict(target='empty'), 'empty holds no videos'),
        ('a.jpg', dict(target='a.jpg'), 'a.jpg is a photo'),
        ('a.mp4', dict(source='a.mp4'), 'is one file. Give class folders or a list'),
        ('classes.txt', dict(classes='classes.txt'), 'classes.txt has 0 classes'),
        ('a', dict(test='gone', hint='Unpack it.'), 'data.test is .*gone, .*missing. Unpack it.'),
    ],
)
def test_wrong_folders_are_refused(tmp_path, monkeypatch, extra, settings, message):
    monkeypatch.chdir(tmp_path)
    touch(tmp_path, 'source/run/a.jpg', 'source/jump/a.jpg', 'target/a.mp4', extra)
    with pytest.raises(InputError, match=message):
        list_domains(DataSettings(**dict(source='source', target='target') | settings))


def test_a_fifth_may_be_unreadable_and_no_more(tmp_path, capsys):
    def load():
        data = DataSettings(str(tmp_path / 'source'), str(tmp_path / 'target'))
        return load_domains(list_domains(data), FrameStore(tmp_path / 'cache'))

    for number, label in enumerate('aabb'):
        make_photo(tmp_path / f'source/{label}/{number}.jpg', number)
        make_video(tmp_path / f'target/{number}.mp4', [number])
    touch(tmp_path, 'source/a/00.jpg', 'target/1b.mp4')
    domains = load()
    assert (len(domains.source.segments), domains.source.labels) == (4, [0, 0, 1, 1])
    assert [segment.length for segment in domains.test.everything] == [1, 1, 0, 1, 1]
    assert f'Skipping {tmp_path}/target/1b.mp4: the file is empty' in capsys.readouterr().err

    (tmp_path / 'source/a/00.jpg').unlink()
    (tmp_path / 'target/0.mp4').unlink()
    with pytest.raises(InputError, match='1 of the 4 files of the target .*: the file is empty'):
        load()
    touch(tmp_path, 'source/c/0.jpg')
    with pytest.raises(InputError, match="The source has no readable file for the class 'c'"):
        load()
