import pytest

from mmi2v.errors import InputError
from mmi2v.preparation import split_files


@pytest.fixture
def saved(tmp_path):
    def save(content):
        (tmp_path / 'list.txt').write_bytes(content)
        return tmp_path / 'list.txt'

    return save


def test_ucf_classes_follow_their_numbers(saved):
    path = saved(b'10 Alpha\r\n2 Zulu\r\n')
    assert split_files.read_ucf_classes(path) == ['Zulu', 'Alpha']


def test_ucf_class_is_the_folder_with_or_without_a_label(saved):
    path = saved(b'\xef\xbb\xbfTapdance/v_TapDance_1.avi 7\r\n\r\nSki/v_2.avi\r\n')
    assert split_files.read_ucf_list(path) == [('Tapdance', 'v_TapDance_1.avi'), ('Ski', 'v_2.avi')]


def test_hmdb_names_may_start_with_a_hash_or_hold_spaces(saved):
    path = saved(b'#a;b.avi 1 \n-c d.avi\t2 \ne.avi 0 \n')
    expected = [('#a;b.avi', 'train'), ('-c d.avi', 'test'), ('e.avi', 'unused')]
    assert split_files.read_hmdb_list(path) == expected


@pytest.mark.parametrize(
    ('read', 'content', 'message'),
    [
        (split_files.read_hmdb_list, b'a.avi 1\n\nb.avi 3\n', 'line 3.*b.avi 3'),
        (split_files.read_ucf_list, b'../a.avi 1\n', 'line 1'),
        (split_files.read_stanford_list, b'<html>\xff', 'line 1'),
        (split_files.read_stanford_list, b'\n', 'is empty'),
    ],
)
def test_a_bad_file_is_named(saved, read, content, message):
    with pytest.raises(InputError, match=f'list.txt.*{message}'):
        read(saved(content))
