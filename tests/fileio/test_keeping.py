from pathlib import Path

import pytest

from mmi2v.errors import InputError
from mmi2v.fileio.keeping import keep_if_changed, remember_written, write_keeping


def contents(folder):
    return {path.name: path.read_text() for path in folder.iterdir()}


def test_its_own_file_is_replaced_even_after_its_folder_has_moved(tmp_path):
    write_keeping(tmp_path / 'run/a.csv', 'first')
    moved = (tmp_path / 'run').rename(tmp_path / 'moved')
    write_keeping(moved / 'a.csv', 'second')
    assert contents(moved) == {'a.csv': 'second'}


def test_every_foreign_or_edited_version_is_kept(tmp_path, capsys):
    path = tmp_path / 'a.csv'
    for theirs in ('mine', 'edited', 'mine'):
        path.write_text(theirs)
        write_keeping(path, 'result')
    assert contents(tmp_path) == {'a.csv': 'result', 'a.csv.1.bak': 'mine', 'a.csv.2.bak': 'edited'}
    assert 'is kept as a.csv.2.bak' in capsys.readouterr().err


def test_an_identical_file_is_left_alone(tmp_path):
    path = tmp_path / 'a.csv'
    path.write_text('same')
    before = path.stat()
    write_keeping(path, b'same')
    assert (path.stat().st_ino, contents(tmp_path)) == (before.st_ino, {'a.csv': 'same'})


def test_a_link_is_set_aside_and_what_it_points_to_is_untouched(tmp_path):
    (tmp_path / 'private').write_text('mine')
    (tmp_path / 'a.csv').symlink_to('private')
    write_keeping(tmp_path / 'a.csv', 'result')
    assert contents(tmp_path) == {'private': 'mine', 'a.csv': 'result', 'a.csv.1.bak': 'mine'}
    assert (tmp_path / 'a.csv.1.bak').is_symlink()


def test_a_stream_is_written_to(tmp_path):
    with (tmp_path / 'out').open('w') as file:
        write_keeping(Path(f'/dev/fd/{file.fileno()}'), 'result')
    assert contents(tmp_path) == {'out': 'result'}


def test_a_table_never_takes_the_place_of_a_video(tmp_path):
    (tmp_path / 'a.MP4').write_text('film')
    with pytest.raises(InputError, match='a.MP4 is the name of a photo or a video'):
        write_keeping(tmp_path / 'a.MP4', 'path,label')
    assert contents(tmp_path) == {'a.MP4': 'film'}


def test_a_file_written_by_other_means_can_be_remembered(tmp_path):
    path = tmp_path / 'model.pth'
    path.write_text('weights')
    remember_written(path)
    assert keep_if_changed(path) is None
    path.write_text('other weights')
    assert keep_if_changed(path).read_text() == 'other weights'


def test_with_no_usable_cache_nothing_is_lost(tmp_path, monkeypatch):
    (tmp_path / 'file').touch()
    monkeypatch.setenv('MMI2V_CACHE', str(tmp_path / 'file/cache'))
    for text in ('first', 'second'):
        write_keeping(tmp_path / 'run/a.csv', text)
    assert contents(tmp_path / 'run') == {'a.csv': 'second', 'a.csv.1.bak': 'first'}
