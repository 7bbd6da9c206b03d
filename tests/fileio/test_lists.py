import csv
import datetime
import io
import unicodedata

import openpyxl
import pytest
from fileio.media_files import make_frames, touch
from hypothesis import given, settings
from hypothesis import strategies as st

from mmi2v.errors import InputError
from mmi2v.fileio.lists import read_list

ROWS = [('run/a 1.mp4', 'run'), ('#b,c;d.avi', 'jump high'), ('-走る.MP4', 'бег')]
LETTERS = "abXY01 #-_.,;'&()[]+@!éЖ走"


def read(folder, text):
    (folder / 'list.txt').write_bytes(text.encode() if isinstance(text, str) else text)
    return read_list(folder / 'list.txt')


def pairs(items):
    return [(item.name, item.label) for item in items]


def table(rows, delimiter=',', **options):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter, lineterminator='\n', **options).writerows(rows)
    return text.getvalue()


def typed(rows, gap):
    return ''.join(f'{name}{gap}{label}\n' for name, label in rows)


SPELLINGS = {
    **{
        f'typed with {gap!r}': typed(ROWS, gap) for gap in (' ', '  ', '\t', '\t\t', ',', ', ', ';')
    },
    **{f'table with {gap!r}': table([('path', 'label'), *ROWS], gap) for gap in ',;\t'},
    'all quoted': table(ROWS, quoting=csv.QUOTE_ALL),
    'header with spaces': 'path label\n' + typed(ROWS, ' '),
    'comments': '# made on Monday\n' + typed(ROWS, ' ') + '#\n# the end\n',
    'title': 'Video list\n\n' + table([('File name', 'Class'), *ROWS]),
    'German header': 'Meine Filme\n' + table([('Datei', 'Klasse'), *ROWS], ';'),
    'Japanese header': table([('ファイル', 'クラス'), *ROWS]),
    'separator hint': 'sep=;\n' + table([('path', 'label'), *ROWS], ';'),
    'pandas index': table([('', 'label', 'path'), *((7, b, a) for a, b in ROWS)]),
    'remarks': table([('path', 'label', 'remark'), *((*row, 'dark,\n\nx.mp4') for row in ROWS)]),
    'joined': table([('path', 'label'), *ROWS[:2], ('path', 'label'), *ROWS[1:], ('', '')]),
    'windows paths': typed([('.\\' + a.replace('/', '\\'), b) for a, b in ROWS], ','),
}


@pytest.mark.parametrize('spelling', SPELLINGS)
def test_every_spelling_reads_the_same(tmp_path, spelling):
    text = SPELLINGS[spelling]
    windows = '\ufeff\r\n' + text.replace('\n', ' \r\n\r\n')
    for form in (text, text.rstrip(), windows, text.replace('\n', '\r')):
        items = read(tmp_path, form)
        assert pairs(items) == ROWS
        assert [item.path for item in items] == [tmp_path / name for name, _ in ROWS]


names = st.builds(
    lambda stem, suffix: stem.strip() + suffix,
    st.text(LETTERS, min_size=1, max_size=10),
    st.sampled_from(['x.mp4', 'x.AVI', 'x.jpg']),
).filter(lambda name: not name.startswith("'"))
labels = st.integers(0, 400).map(str) | st.from_regex(r'[abЖ走]{1,4}( [ab#]{1,3})?', fullmatch=True)


@settings(derandomize=True, database=None, deadline=None, max_examples=120)
@given(
    rows=st.dictionaries(names, labels, min_size=1, max_size=5),
    gap=st.sampled_from(' \t,;'),
    has_header=st.booleans(),
    mark=st.sampled_from(['', '\ufeff']),
    ending=st.sampled_from(['\n', '\r\n', ' \n', '\n\n']),
)
def test_any_rows_read_back(tmp_path_factory, rows, gap, has_header, mark, ending):
    rows = list(rows.items())
    header = [('path', 'label')] * has_header
    text = table(header + rows, gap) if has_header and gap != ' ' else typed(header + rows, gap)
    assert pairs(read(tmp_path_factory.getbasetemp(), mark + text.replace('\n', ending))) == rows


@pytest.mark.parametrize(('encoding', 'gap'), [('utf-16', '\t'), ('cp1252', ';')])
def test_excels_other_encodings(tmp_path, encoding, gap):
    rows = [('Straße.mp4', 'Fußball'), ('b.mp4', 'Équitation')]
    assert pairs(read(tmp_path, table([('path', 'label'), *rows], gap).encode(encoding))) == rows


@pytest.mark.parametrize('header', [[], [('Video', 'Class')]])
def test_a_spreadsheet_is_a_list(tmp_path, header):
    book = openpyxl.Workbook()
    for row in [(), *header, *ROWS, ('e.mp4', 3)]:
        book.active.append(row)
    book.save(tmp_path / 'list.xlsx')
    items = read_list(tmp_path / 'list.xlsx')
    assert pairs(items) == [*ROWS, ('e.mp4', '3')]
    assert items[-1].origin.endswith(f'list.xlsx:{5 + len(header)}')


def test_a_spreadsheets_times_are_times(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(('path', 'start', 'end'))
    book.active.append(('a.mp4', 2.5, datetime.time(1, 2, 3)))
    book.save(tmp_path / 'list.xlsx')
    (item,) = read_list(tmp_path / 'list.xlsx')
    assert (item.start, item.end) == (2.5, 3723)
    (tmp_path / 'list.xlsx').write_text('path,label')
    with pytest.raises(InputError, match='cannot be opened as a spreadsheet'):
        read_list(tmp_path / 'list.xlsx')


def test_paths_start_from_the_root_where_one_is_given(tmp_path):
    read(tmp_path, f'a.mp4\n{tmp_path}/b.mp4\n')
    items = read_list(tmp_path / 'list.txt', tmp_path / 'root')
    assert [item.path for item in items] == [tmp_path / 'root/a.mp4', tmp_path / 'b.mp4']


def test_a_typed_accent_finds_the_file_that_macos_named(tmp_path):
    touch(tmp_path, unicodedata.normalize('NFD', 'café.mp4'))
    assert read(tmp_path, 'café.mp4 0')[0].path.exists()


def test_a_header_may_share_its_word_with_a_folder(tmp_path):
    make_frames(tmp_path / 'image', [1])
    touch(tmp_path, 'video/a.mp4')
    assert pairs(read(tmp_path, 'image,label\nimage/a.jpg,run')) == [('image/a.jpg', 'run')]
    assert pairs(read(tmp_path, 'video\nvideo/a.mp4')) == [('video/a.mp4', None)]
    assert pairs(read(tmp_path, 'image 1 action')) == [('image', 'action')]


def test_an_empty_label_is_not_filled_from_the_next_column(tmp_path):
    assert pairs(read(tmp_path, 'a.mp4,run,7\nb.mp4,,8')) == [('a.mp4', 'run'), ('b.mp4', None)]


@pytest.mark.parametrize(
    ('line', 'folder', 'segment', 'label'),
    [
        ('my clip 5 2', 'my clip', (0, 5), '2'),
        ('my clip 1 3 jump high', 'my clip', (1, 3), 'jump high'),
        ('my clip\t5\trun', 'my clip', (0, 5), 'run'),
        ('my clip,run', 'my clip', (0, None), 'run'),
        ('my clip 4', 'my clip', (0, 4), None),
        ('v.avi 5 2', 'v.avi', (0, 5), '2'),
        ('missing clip 5 2', 'missing clip', (0, 5), '2'),
        ('path,offset,frames\nmy clip,1.0,3.0', 'my clip', (1, 3), None),
    ],
)
def test_rows_of_raw_frames(tmp_path, line, folder, segment, label):
    for name in ('my clip', 'v.avi'):
        make_frames(tmp_path / name, range(1, 6))
    (item,) = read(tmp_path, line)
    assert (item.path.name, (item.offset, item.frames), item.label) == (folder, segment, label)


@pytest.mark.parametrize(
    ('text', 'message'),
    [
        ('a.mp4 0\n\nb.mp4 1\na.mp4 1', r"txt:4: a.mp4 has the label '1' here, but '0' at .*txt:1"),
        ('a.mp4 0\nx/../a.mp4 1', 'txt:2: .* Keep one of the two rows'),
        ('clip 5 0\nclip 4 1', 'txt:2: .* Keep one of the two rows'),
        ('a.mp4 0\nb.mp4 1 2', 'txt:2: .* has several labels'),
        ('clip 1', 'txt:1: .* may give a label or a length, as the folder has 5 frames'),
        ('a.mp4 0\nTotal', 'txt:2: .* names no photo, video or folder'),
        ('path,label\n\na,b.mp4,run', 'txt:3: the row has more cells than the header'),
        ('path,label\na.mp4;run', "txt:2: separate the cells with ','"),
        ('path,label\n,run', 'txt:2: the row has no path'),
        ('path,label,remark\na.mp4,run,"dark\nb.mp4,run,', 'txt:2: a double quote opens here'),
        ('path,offset,frames\nclip,-1,5', "txt:2: offset must be a whole number, not '-1'"),
        ('ходьба.mp4 плавание'.encode('cp1251'), 'encoding is unclear. Save it as "CSV UTF-8"'),
        ('Datei;Dauer;Klasse\na.mp4;7;Ring', 'txt:1: the header .* does not say which column'),
        ('Klasse;Datei\nRing;a.mp4', 'txt:1: the header .* Call them "path" and "label"'),
        ('a.mp4 0'.encode('utf-16-le'), 'holds NUL bytes'),
        pytest.param('x' * 200_000, 'is not a list', id='one huge line'),
    ],
)
def test_a_doubtful_list_is_refused_with_its_line(tmp_path, text, message):
    make_frames(tmp_path / 'clip', range(1, 6))
    with pytest.raises(InputError, match=message):
        read(tmp_path, text)
