import csv
import io
import os

import pytest
from fileio.media_files import touch

from mmi2v.errors import InputError
from mmi2v.fileio.atomic import write_text
from mmi2v.fileio.domains import DataSettings, list_unlabelled, read_answers
from mmi2v.fileio.tables import format_csv
from mmi2v.structures.tables import NONE_LABEL

CLASSES = ['jump', 'run', 'sit down']


def answers_for(root, text, items=None, classes=CLASSES):
    write_text(root / 'answers.csv', text)
    items = items or list_unlabelled(root / 'target')
    return read_answers(DataSettings(answers=str(root / 'answers.csv')), items, classes)


@pytest.mark.parametrize(
    'text',
    [
        'x/a.mp4,run\ny/b 1.mp4,sit down',
        'y/b 1.mp4 2\nx/a.mp4 1',
        '\ufeffLabel;Video;Group\r\nRUN;a.mp4;7\r\n2.0;b 1.mp4;8\r\n',
        'target/x/a.mp4\trun\ntarget/y/b 1.mp4\t2\nother.mp4\tswim',
        'D:\\data\\x\\a.mp4,run\nD:\\data\\y\\b 1.mp4,2',
        'videos/a.mp4,run\nvideos/b 1.mp4,2',
        'video_id,label\na,run\nb 1,2',
    ],
)
def test_every_spelling_gives_the_same_answers(tmp_path, text):
    touch(tmp_path, 'target/x/a.mp4', 'target/y/b 1.mp4')
    assert answers_for(tmp_path, text) == [1, 2]


def test_an_answer_may_be_none_unless_a_class_is_called_that(tmp_path):
    touch(tmp_path, 'target/a.mp4', 'target/b.mp4')
    assert answers_for(tmp_path, 'a.mp4,None\nb.mp4,run') == [NONE_LABEL, 1]
    assert answers_for(tmp_path, 'a.mp4,None\nb.mp4,run', classes=['none', 'run']) == [0, 1]


def test_files_of_one_name_are_told_apart_by_their_folders(tmp_path):
    touch(tmp_path, 'target/x/1.mp4', 'target/y/1.mp4', 'target/z/1.mp4')
    assert answers_for(tmp_path, '/old/y/1.mp4,run\n/old/x/1.mp4,jump') == [0, 1, None]
    assert answers_for(tmp_path, 'x/1.mp4,jump\ny/1.mp4,run\nw/1.mp4,run') == [0, 1, None]


def test_a_segment_is_its_path_offset_and_frames_together(tmp_path):
    (tmp_path / 'target.csv').write_text('path,offset,frames\nP01,0,9\nP01,5,9\nP01,5,8\nP01,7,9')
    items = list_unlabelled(tmp_path / 'target.csv')
    for folder in ('', 'moved/'):
        rows = (f'{folder}P01,{row}' for row in ('5,8,jump', '0,9,run', '5,9,2', '7,8,run'))
        text = '\n'.join(['path,offset,frames,label', *rows])
        assert answers_for(tmp_path, text, items) == [1, 2, 0, None]
    written = format_csv(('path', 'label'), zip((item.name for item in items), '2101', strict=True))
    assert answers_for(tmp_path, written, items) == [2, 1, 0, 1]


@pytest.mark.parametrize(
    ('text', 'message'),
    [
        ('a.mp4,1\nb.mp4,3', 'csv:2: the label 3 is out of range. Class numbers start at 0'),
        ('a.mp4,run\nb.mp4,jumb', "csv:2: 'jumb' is not a class. Did you mean 'jump'"),
        ('a.mp4,run\na.mp4,jump', 'csv:2: .* Keep one of the two rows'),
        ('c.mp4,run', 'labels none of the videos, such as a.mp4'),
        ('path,truth\na.mp4,run', 'a header must use those two words'),
    ],
)
def test_wrong_answers_are_refused(tmp_path, text, message):
    touch(tmp_path, 'target/a.mp4', 'target/b.mp4')
    with pytest.raises(InputError, match=message):
        answers_for(tmp_path, text)


def test_written_tables_stay_text_in_a_spreadsheet_and_read_back(tmp_path):
    classes = ['=1+1', '-run', '@home', "'+x", 'a;=b', 'say "hi", go']
    stems = ['-a', '=b', '+c', '@d', "'-e", 'f;=g', '"h", i', '#j', 'k\nl', 'm\\n', '走']
    touch(tmp_path / 'target', *(f'{stem}.mp4' for stem in stems), os.fsdecode(b'\xe9.mp4'))
    items = list_unlabelled(tmp_path / 'target')
    labels = [position % len(classes) for position in range(len(items))]
    rows = [(item.name, classes[label], -0.5) for item, label in zip(items, labels, strict=True)]
    text = format_csv(('path', 'label', 'confidence'), rows)
    cells = list(csv.reader(io.StringIO(text)))[1:]
    assert not any(cell.startswith(tuple('=+-@')) for row in cells for cell in row[:2])
    assert {row[2] for row in cells} == {'-0.5'}
    assert './-a.mp4' in [row[0] for row in cells] and '\n"f;=g.mp4",' in text
    assert answers_for(tmp_path, text, items, classes) == labels
