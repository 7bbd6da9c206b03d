import os
import shutil

import cv2
import numpy as np
import pytest
from fileio.media_files import item_of, make_frames, make_photo, shown, touch

from mmi2v.fileio.examine import examine, recall
from mmi2v.fileio.identity import forget_folders
from mmi2v.fileio.lists import read_list
from mmi2v.fileio.scan import scan
from mmi2v.fileio.store import FrameStore

EPIC = 'frame_{:010}.jpg'


@pytest.fixture
def store(tmp_path):
    return FrameStore(tmp_path / 'cache', flow_method='dis')


def examined(folder, store, **segment):
    forget_folders()
    return examine(item_of(folder, **segment), store, lambda: None)


def write_flow(folder, template, numbers, base):
    folder.mkdir(parents=True, exist_ok=True)
    for number in numbers:
        level = np.full((48, 64), base + 4 * number, np.uint8)
        cv2.imwrite(str(folder / template.format(number)), level)


def make_epic(root, rgb, flow):
    write_flow(root / 'flow/P08/P08_01/u', EPIC, flow, 128)
    write_flow(root / 'flow/P08/P08_01/v', EPIC, flow, 64)
    return make_frames(root / 'rgb/P08/P08_01', rgb, EPIC)


def levels(store, segment, indices):
    return [flow[5, 5].tolist() for flow in store.read_flow(segment, indices)]


@pytest.mark.parametrize('prefix', ['flow_', ''])
def test_mmactions_layout(tmp_path, store, prefix):
    folder = make_frames(tmp_path / 'run/v 1', range(1, 6))
    write_flow(folder, prefix + 'x_{:05}.jpg', range(1, 5), 100)
    write_flow(folder, prefix + 'y_{:05}.jpg', range(1, 5), 200)
    touch(folder, '.DS_Store', '._img_00001.jpg', 'Thumbs.db')
    segment = examined(folder, store)
    assert (segment.kind, segment.length, segment.note) == ('raw', 5, '')
    assert shown(store.read(segment, [0, 4])) == [1, 5]
    assert levels(store, segment, [0, 3, 4]) == [[104, 204], [116, 216], [116, 216]]
    assert not (store.folder / 'flow').exists()


def test_epic_kitchens_rows_are_segments_with_flow_at_half_the_rate(tmp_path, store):
    make_epic(tmp_path, range(1, 14), range(1, 7))
    rows = ''.join(f'rgb/P08/P08_01,{segment},take\n' for segment in ('0,4', '3,4', '9,4', '9,2'))
    (tmp_path / 'list.csv').write_text('path,offset,frames,label\n' + rows)
    found = scan(read_list(tmp_path / 'list.csv'), store, 'segments')
    frames = [shown(store.read(segment, range(segment.length))) for segment in found]
    assert frames == [[1, 2, 3, 4], [4, 5, 6, 7], [10, 11, 12, 13], [10, 11]]
    assert (
        len({segment.digest for segment in found}) == len({segment.name for segment in found}) == 4
    )
    # Files 2, 3, 3 and 4, stretched from a bound of 25 pixels to one of 20.
    assert levels(store, found[1], range(4)) == [[138, 58], [143, 63], [143, 63], [148, 68]]
    assert levels(store, found[2], [2, 3]) == [[158, 78]] * 2


def test_offsets_hold_where_only_the_annotated_frames_were_kept(tmp_path, store):
    folder = make_epic(tmp_path, [3, 4, *range(21, 27), 29], [2, 11, 12, 13, 15])
    segment = examined(folder, store, offset=22, frames=4)
    assert shown(store.read(segment, range(4))) == [23, 24, 25, 26]
    assert [x for x, _ in levels(store, segment, range(4))] == [188, 188, 193, 193]
    gap = examined(folder, store, offset=24, frames=3)
    assert (gap.length, gap.note) == (0, 'frames are missing among the 3 from number 25')


def test_unpadded_numbers_are_in_time_order(tmp_path, store):
    segment = examined(make_frames(tmp_path / 'v', range(12), '{}.png'), store)
    assert shown(store.read(segment, range(12))) == list(range(12))


def test_a_segment_beyond_the_folder(tmp_path, store):
    folder = make_frames(tmp_path / 'v', range(1, 6))
    short, beyond = (examined(folder, store, offset=offset, frames=4) for offset in (3, 9))
    assert (short.length, short.note) == (2, 'cut short: 2 of 4 frames are in the folder')
    assert (beyond.length, beyond.note) == (0, 'the folder has no RGB frames that far in')


def test_bad_flow_is_found_before_training_and_only_by_runs_that_read_it(tmp_path, store):
    folder = make_epic(tmp_path, range(1, 13), [1, 2])
    assert examined(folder, store).note == 'its flow ends early, so the last flow frame is repeated'
    (tmp_path / 'flow/P08/P08_01/u' / EPIC.format(2)).write_bytes(b'')
    assert examined(folder, store).note.endswith('2.jpg is not an image. Extract the flow again.')
    shutil.rmtree(tmp_path / 'flow/P08/P08_01/v')
    assert examined(folder, store).note == 'its flow has 2 x and 0 y frames'
    assert examined(folder, FrameStore(store.folder)).length == 12


def test_a_damaged_frame_is_named(tmp_path, store):
    folder = make_frames(tmp_path / 'v', range(1, 4))
    (folder / 'img_00002.jpg').write_text('404')
    assert examined(folder, store).note == 'img_00002.jpg is not an image in a known format'


def test_the_digest_follows_the_frames_and_not_their_dates(tmp_path, store):
    def unpack(name, index):
        os.utime(make_photo(tmp_path / name / 'img_00001.bmp', index), (0, 0))
        return tmp_path / name

    first, copy, other = (
        examined(unpack(*folder), store) for folder in (('a', 1), ('b', 1), ('c', 2))
    )
    assert first.digest == copy.digest != other.digest
    assert recall(first, store) == first
    unpack('a', 2)
    assert scan([first], store, 'frames')[0].digest == other.digest


def test_replaced_flow_changes_the_digest(tmp_path, store):
    old = examined(make_epic(tmp_path, range(1, 5), [1, 2]), store)
    write_flow(tmp_path / 'flow/P08/P08_01/u', EPIC, [2], 10)
    forget_folders()
    assert recall(old, store) is None
    assert examined(old.path, store).digest != old.digest
