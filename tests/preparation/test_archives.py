import shutil

import pytest
from preparation.stand_ins import make_hmdb51, make_ucf101, put

from mmi2v.errors import InputError
from mmi2v.preparation import archives
from mmi2v.preparation.folders import MEDIA_GLANCE, class_folders, survey


@pytest.mark.parametrize('folder', ['.', 'a', 'a/b'])
def test_an_archive_is_found_up_to_two_folders_deeper(tmp_path, folder):
    make_ucf101(tmp_path / folder)
    found = archives.ArchiveFinder(tmp_path).find(archives.UCF_VIDEOS)
    assert found == tmp_path / folder / 'UCF-101'


def test_the_fullest_copy_wins_and_then_the_usual_name(tmp_path):
    make_ucf101(tmp_path / 'deep')
    shutil.copytree(tmp_path / 'deep/UCF-101', tmp_path / 'resized')
    put(tmp_path / 'UCF-101/Archery/a.avi')
    assert archives.ArchiveFinder(tmp_path).find(archives.UCF_VIDEOS) == tmp_path / 'deep/UCF-101'


@pytest.mark.parametrize(
    ('make', 'absent'),
    [
        (make_ucf101, archives.HMDB_VIDEOS),
        (make_ucf101, archives.BU_IMAGES),
        (make_hmdb51, archives.UCF_VIDEOS),
    ],
)
def test_shared_class_names_do_not_pass_one_set_for_another(tmp_path, make, absent):
    make(tmp_path)
    with pytest.raises(InputError, match=f'is missing. Get it from {absent.url}'):
        archives.ArchiveFinder(tmp_path).find(absent)


def test_folders_of_frames_are_not_read_to_their_end(tmp_path):
    for frame in range(3 * MEDIA_GLANCE):
        put(tmp_path / 'frames' / f'{frame}.jpg')
    (tmp_path / 'loop').symlink_to('loop')
    assert len(survey(tmp_path, depth=3)[tmp_path / 'frames']) == MEDIA_GLANCE


def test_two_spellings_of_one_class_are_refused(tmp_path):
    put(tmp_path / 'Yo-Yo/a.jpg')
    put(tmp_path / 'yo_yo/a.jpg')
    with pytest.raises(InputError, match='several folders for YoYo'):
        class_folders(tmp_path, ['YoYo'])
