import hashlib
import os
import shutil
import signal
import sys
from types import SimpleNamespace

import numpy as np
import pytest
from fileio import faulty_decoder
from fileio.media_files import item_of, make_photo, make_video, shown, start_python, touch

from mmi2v.errors import InputError
from mmi2v.fileio import scan as scanning
from mmi2v.fileio import video
from mmi2v.fileio.cache import cache_sizes, clear_cache, remove_abandoned_writes
from mmi2v.fileio.examine import examine, recall
from mmi2v.fileio.features import load_array, save_array
from mmi2v.fileio.isolation import run_isolated
from mmi2v.fileio.scan import scan
from mmi2v.fileio.store import FrameStore

FAULTY_SCAN = 'from fileio.faulty_decoder import main; main()'


@pytest.fixture
def store(tmp_path):
    return FrameStore(tmp_path / 'cache')


def examined(path, store, heartbeat=lambda: None):
    return examine(item_of(path), store, heartbeat)


def test_a_crash_or_a_hang_costs_only_its_own_file(tmp_path, store):
    for name in ('crash', 'hang', 'killed_once', 'slow', 'sound'):
        make_video(tmp_path / 'videos' / f'{name}.mp4')
    run = start_python(FAULTY_SCAN, tmp_path / 'videos', store.folder, MMI2V_STALL_SECONDS='2')
    assert run.communicate()[0].splitlines() == [
        'crash.mp4 0 it crashed the decoder (SIGABRT)',
        'hang.mp4 0 it hung the decoder for 2 s',
        'killed_once.mp4 6 ',
        'slow.mp4 6 ',
        'sound.mp4 6 ',
    ]


def test_a_killed_build_goes_on_and_its_remains_are_removed(tmp_path, store):
    done = examined(make_video(tmp_path / 'done.mp4'), store)
    written = store.frames_path(done.digest).stat().st_mtime_ns
    broken = make_video(tmp_path / 'videos/kills_the_run.mp4', range(10, 20))
    run = start_python(FAULTY_SCAN, broken.parent, store.folder)
    run.communicate()
    assert run.returncode == -signal.SIGKILL
    remove_abandoned_writes(store.folder)
    (partial,) = store.folder.glob('frames/*/.*')  # too fresh to be told from a live one
    os.utime(partial, (0, 0))

    _, segment = scan([done, item_of(broken)], store, 'videos')
    assert shown(store.read(segment, range(segment.length))) == list(range(10, 20))
    assert store.frames_path(done.digest).stat().st_mtime_ns == written
    assert not partial.exists()


def test_two_builds_share_a_store(tmp_path, store):
    paths = [make_video(tmp_path / f'videos/{n}.mp4', range(n, n + 30)) for n in range(10, 22)]
    runs = [start_python(FAULTY_SCAN, tmp_path / 'videos', store.folder) for _ in range(2)]
    for run in runs:
        assert run.communicate()[0].splitlines() == [f'{path.name} 30 ' for path in paths]
    for n, path in enumerate(paths, 10):
        assert shown(store.read(recall(item_of(path), store), [0, 29])) == [n, n + 29]
    assert len(list(store.folder.glob('frames/*/*'))) == len(paths)


def test_a_build_that_another_overtakes_stays_right(tmp_path, store):
    path = make_video(tmp_path / 'a.mp4')

    def overtake():
        if any(store.folder.glob('frames/*/.*')):
            examined(path, store)

    assert shown(store.read(examined(path, store, overtake), range(6))) == list(range(6))


def test_a_full_disk_stops_the_scan_and_blames_no_file(tmp_path, store, monkeypatch):
    monkeypatch.setattr(scanning, 'examine', faulty_decoder.examine)
    with pytest.raises(OSError, match='The disk is full, so .*pack could not be written'):
        scan([item := item_of(make_video(tmp_path / 'full_disk.mp4'))], store, 'videos')
    assert cache_sizes(store.folder)['frames'] == 0 and scanning.recall(item, store) is None


def test_too_little_space_is_refused_before_decoding(tmp_path, store, monkeypatch):
    monkeypatch.setattr(shutil, 'disk_usage', lambda _: SimpleNamespace(free=10**8))
    with pytest.raises(InputError, match='needs about 0.2 GB.* has 0.1 GB free.*frame_store=None'):
        scan([item_of(make_video(tmp_path / 'a.mp4'))], store, 'videos')
    assert cache_sizes(store.folder)['frames'] == 0


def test_one_long_video_does_not_inflate_the_estimate(tmp_path, store, monkeypatch):
    monkeypatch.setattr(shutil, 'disk_usage', lambda _: SimpleNamespace(free=0))
    sizes = [2**30, *[2**20] * 23]
    monkeypatch.setattr(scanning, 'run_isolated', lambda *_: sizes)
    touch(tmp_path, *(names := [f'{number}.mp4' for number in range(1025)]))
    with pytest.raises(InputError, match='needs about 2.2 GB'):
        scan([item_of(tmp_path / name) for name in names], store, 'videos')


def test_a_replaced_file_is_never_served_stale(tmp_path, store):
    path = make_photo(tmp_path / 'a.bmp', 1)
    (old,), before = scan([item_of(path)], store, 'photos'), path.stat()
    make_photo(path, 2)
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert path.stat().st_size == before.st_size
    (new,) = scan([item_of(path)], store, 'photos')
    assert shown(store.read(old, [0]) + store.read(new, [0])) == [1, 2]


def test_a_file_replaced_while_it_is_read_poisons_nothing(tmp_path, store):
    path, copy = make_photo(tmp_path / 'a.bmp', 1), make_photo(tmp_path / 'copy.bmp', 1)
    other = make_photo(tmp_path / 'other.bmp', 2)
    segment = examined(path, store, lambda: other.exists() and other.replace(path))
    assert (segment.length, segment.note) == (0, 'it changed while it was being read')
    assert shown(store.read(examined(copy, store), [0])) == [1]


def test_a_file_that_changes_during_the_run_is_named(tmp_path, store):
    segment = examined(make_video(tmp_path / 'a.mp4'), store)
    make_video(segment.path, range(2))
    with pytest.raises(InputError, match='a.mp4 changed during the run'):
        store.read_original(segment, [5])
    segment.path.unlink()
    with pytest.raises(InputError, match='a.mp4 can no longer be read'):
        store.read_original(segment, [0])


def test_the_digest_names_the_content_and_known_files_are_not_decoded(tmp_path, store, monkeypatch):
    path = make_video(tmp_path / 'a.mp4')
    segment = examined(path, store)
    assert segment.digest == hashlib.sha256(path.read_bytes()).hexdigest()[:32]
    monkeypatch.setattr(scanning, 'run_isolated', None)
    known, missing = scan([segment, item_of(tmp_path / 'gone.mp4')], store, 'videos')
    assert (known, missing.note) == (segment, 'no such file or directory')


def test_with_the_store_off_frames_come_from_the_file(tmp_path, store):
    off = FrameStore(store.folder, keeps_frames=False)
    segment = examined(make_video(tmp_path / 'a.mp4'), off)
    assert shown(off.read(segment, [1, 4])) == [1, 4]
    assert cache_sizes(store.folder)['frames'] == 0
    assert recall(segment, store) is None


@pytest.mark.parametrize('size', [0, 40, 500])
@pytest.mark.parametrize('entry', ['frames/*/*.pack', 'facts/*/*.json', 'facts/*/*.npy'])
def test_a_damaged_entry_is_made_again(tmp_path, store, entry, size):
    item = item_of(make_video(tmp_path / 'a.mp4'))
    segment = examine(item, store, lambda: None)
    frames = store.read(segment, range(6))
    (path,) = store.folder.glob(entry)
    whole = path.read_bytes()
    path.write_bytes(whole[: min(size, len(whole) - 3)])
    assert recall(item, store) is None
    assert np.array_equal(store.read(segment, range(6)), frames)
    assert examine(item, store, lambda: None) == segment
    assert path.read_bytes() == whole


def test_clearing_the_cache_spares_other_files_and_a_run(tmp_path, store):
    segment = examined(make_video(tmp_path / 'a.mp4'), store)
    touch(store.folder, 'frames/holiday/1.jpg', 'notes.txt')
    clear_cache(store.folder)
    left = {path.name for path in store.folder.rglob('*') if path.is_file()}
    assert left == {'1.jpg', 'notes.txt'}
    assert shown(store.read(segment, [2])) == [2]


def test_a_damaged_array_is_a_miss(store):
    array = np.arange(600, dtype=np.float16).reshape(2, 300).T
    save_array(store, 'ab12', array)
    assert np.array_equal(load_array(store, 'ab12'), array)
    path = store.features_path('ab12')
    whole = path.read_bytes()
    for damaged in (b'', whole[:50], whole[:-9], whole[:300] + bytes(99) + whole[399:]):
        path.write_bytes(damaged)
        assert load_array(store, 'ab12') is None


def test_a_read_only_cache_is_read_and_left_alone(tmp_path, store, monkeypatch):
    old = item_of(make_video(tmp_path / 'old.mp4'))
    new = item_of(make_video(tmp_path / 'new.mp4', range(10, 16)))
    examine(old, store, lambda: None)
    save_array(store, 'ab12', np.ones(2))
    store.features_path('ab12').write_bytes(b'')
    before = {path: path.stat().st_mtime_ns for path in store.folder.rglob('*')}
    monkeypatch.setattr(os, 'access', lambda *_: False)  # modes don't bind root
    read_only = FrameStore.at(store.folder)
    assert recall(old, read_only).length == 6
    found = scan([old, new], read_only, 'videos')
    assert [shown(read_only.read(segment, [1])) for segment in found] == [[1], [11]]
    save_array(read_only, 'ab12', np.zeros(2))
    assert load_array(read_only, 'ab12').tolist() == [0, 0]
    assert {path: path.stat().st_mtime_ns for path in store.folder.rglob('*')} == before


def test_a_video_over_the_limit_is_refused_from_its_header(tmp_path, monkeypatch):
    monkeypatch.setattr(video, 'MAX_VIDEO_FRAMES', 5)
    with pytest.raises(InputError, match='over the limit of 5 frames'):
        video.VideoFile(make_video(tmp_path / 'a.mp4'))


@pytest.mark.parametrize('setting', [dict(quality=101), dict(short_side=0), dict(short_side='256')])
def test_settings_out_of_range_are_refused(tmp_path, setting):
    with pytest.raises(InputError, match=f'frame_store.{next(iter(setting))} must be a whole'):
        FrameStore.at(tmp_path, **setting)


def test_modules_in_the_working_folder_do_not_reach_the_decoders(tmp_path, store, monkeypatch):
    (tmp_path / 'queue.py').write_text('raise SystemExit(3)')
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr('sys.path', [entry for entry in sys.path if entry])
    (segment,) = run_isolated(examine, [(item_of(make_video(tmp_path / 'a.mp4')), store)])
    assert segment.length == 6
