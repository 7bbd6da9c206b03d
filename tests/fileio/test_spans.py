"""Segments of a video: their frames, their times, and what it costs to read them."""

import numpy as np
import pytest
from fileio.media_files import H264, encode, item_of, needs_ffmpeg, numbered_frame, shown

from mmi2v.errors import InputError
from mmi2v.fileio import indexing
from mmi2v.fileio.examine import examine, store_spans
from mmi2v.fileio.lists import read_list
from mmi2v.fileio.playhead import Playhead
from mmi2v.fileio.scan import scan
from mmi2v.fileio.store import FrameStore
from mmi2v.fileio.video import VideoFile

pytestmark = needs_ffmpeg

COUNT = 250
KEYS = '-g 20 -sc_threshold 0 -bf 3'
FORMS = {
    'plain.mp4': f'{H264} {KEYS}',
    'open_groups.mkv': f'{H264} {KEYS} -x264-params open-gop=1',
    'b_frames.avi': f'{H264} {KEYS}',
    'xvid.avi': '-c:v mpeg4 -bf 2 -g 20 -q:v 2',
    'mpeg1.mpg': '-c:v mpeg1video -bf 2 -g 20 -q:v 2',
    'late.ts': f'{H264} {KEYS} -output_ts_offset 5000',
    'no_stamps.h264': f'{H264} {KEYS}',
    # 25 frames a second for 4 seconds, and then 5.
    'uneven.mp4': rf'-vf setpts=if(lt(N\,100)\,N\,5*N-400) -fps_mode vfr {H264} {KEYS}',
}


@pytest.fixture(scope='module')
def root(tmp_path_factory):
    root = tmp_path_factory.mktemp('videos')
    frames = [numbered_frame(index) for index in range(COUNT)]
    for name, options in FORMS.items():
        encode(root / name, frames, options)
    for name, half in (('first.ts', frames[:125]), ('second.ts', frames[125:])):
        encode(root / name, half, f'{H264} {KEYS}')
    joined = (root / 'first.ts').read_bytes() + (root / 'second.ts').read_bytes()
    (root / 'joined.ts').write_bytes(joined)
    return root


@pytest.fixture
def store(tmp_path):
    return FrameStore(tmp_path / 'cache', keeps_frames=False)


def examined(path, store):
    return examine(item_of(path), store, lambda: None)


def listed(root, store, text):
    (root / 'list.csv').write_text(text)
    return scan(read_list(root / 'list.csv'), store, 'segments')


def frames_of(store, segment):
    return shown(store.read(segment, range(segment.length)))


@pytest.mark.parametrize('name', [*FORMS, 'joined.ts'])
def test_frame_k_is_frame_k_in_any_order(root, store, name):
    index = store.frame_index(examined(root / name, store))
    positions = [*np.random.default_rng(0).integers(0, COUNT, 25).tolist(), COUNT - 1, 0]
    with Playhead(root / name, index) as playhead:
        assert shown(map(playhead.picture, positions)) == positions


@pytest.mark.parametrize('name', ['plain.mp4', 'open_groups.mkv', 'late.ts'])
def test_a_late_frame_is_reached_without_decoding_the_rest(root, store, name):
    index = store.frame_index(examined(root / name, store))
    decoded = []
    with Playhead(root / name, index, lambda: decoded.append(1)) as playhead:
        assert shown([playhead.picture(245)]) == [245]
    assert len(decoded) < 45


def test_a_seek_that_goes_wrong_is_noticed(root, store, monkeypatch):
    index = store.frame_index(examined(root / 'plain.mp4', store))
    seek = VideoFile.seek

    def seek_and_lose_a_frame(video, seconds):
        seek(video, seconds)
        video.frames = (frame for at, frame in enumerate(video.frames) if at != 2)

    monkeypatch.setattr(VideoFile, 'seek', seek_and_lose_a_frame)
    with Playhead(root / 'plain.mp4', index) as playhead:
        assert shown([playhead.picture(205)]) == [205]


@pytest.mark.parametrize('name', sorted({*FORMS, 'joined.ts'} - {'uneven.mp4'}))
def test_the_clock_starts_at_zero_and_never_goes_back(root, store, name):
    times = store.frame_index(examined(root / name, store)).times
    np.testing.assert_allclose(times, np.arange(COUNT + 1) / 25, atol=0.041)


def test_slow_reordered_frames_restart_no_clock(tmp_path, store):
    frames = [numbered_frame(index) for index in range(30)]
    encode(tmp_path / 'slow.avi', frames, f'-vf setpts=2*N/TB -r 0.5 {H264} {KEYS}')
    assert examined(tmp_path / 'slow.avi', store).seconds == pytest.approx(60, abs=2)


@pytest.mark.parametrize('keeps_frames', [False, True])
def test_rows_with_an_offset_are_items_of_their_own(root, store, keeps_frames):
    store = FrameStore(store.folder, keeps_frames)
    rows = ''.join(f'plain.mp4,{row}\n' for row in ('0,10', '112,10', '115,3', '248,5', '0,250'))
    *found, beyond = listed(root, store, f'path,offset,frames\n{rows}plain.mp4,250,5')
    expected = [range(10), range(112, 122), range(115, 118), range(248, 250), range(COUNT)]
    assert [frames_of(store, segment) for segment in found] == list(map(list, expected))
    assert len({segment.digest for segment in found}) == 5
    assert found[4].digest == examined(root / 'plain.mp4', store).digest
    assert found[3].note == 'cut short: the video has 250 frames and lasts 10.0 s'
    assert (beyond.length, beyond.note[:16]) == (0, 'it has no frames')


def test_rows_with_times_follow_the_videos_own_clock(root, store):
    rows = 'uneven.mp4;1;1,2\nuneven.mp4;0:05;00:00:06.0\nlate.ts;9.8;\nlate.ts;;0.1'
    found = listed(root, store, f'path;start;end\n{rows}')
    expected = [range(25, 30), range(105, 110), range(245, 250), range(3)]
    assert [frames_of(store, segment) for segment in found] == list(map(list, expected))
    names = ['uneven.mp4@1-1.2s', 'uneven.mp4@5-6s', 'late.ts@9.8-s', 'late.ts@0-0.1s']
    assert [segment.name for segment in found] == names
    assert [round(segment.seconds, 3) for segment in found] == [0.2, 1, 0.2, 0.12]


def test_a_number_of_frames_alone_leaves_a_video_whole(root, store):
    (segment,) = listed(root, store, 'path,num_frames\nplain.mp4,249')
    assert segment.length == COUNT


@pytest.mark.parametrize(
    ('row', 'message'),
    [
        ('a.mp4,5,5', 'the end, 5, must be after the start'),
        ('a.mp4,-1,5', "'-1' is not a time"),
        ('a.mp4,1:75,200', "'1:75' is not a time"),
        ('a.jpg,1,2', 'a.jpg is not a video'),
    ],
)
def test_wrong_times_are_refused(tmp_path, store, row, message):
    with pytest.raises(InputError, match=f'list.csv:2: {message}'):
        listed(tmp_path, store, f'path,start,end\n{row}')


def test_many_segments_of_a_video_are_stored_in_one_pass(root, store):
    rows = ''.join(f'no_stamps.h264,{offset},10\n' for offset in range(240, -1, -10))
    spans = listed(root, store, f'path,offset,frames\n{rows}')
    keeping = FrameStore(store.folder)
    decoded = []
    store_spans(spans, keeping, lambda: decoded.append(1))
    assert len(decoded) <= COUNT
    assert not any(map(keeping.lacks_frames, spans))


def test_a_broken_pass_goes_on_inside_the_video(root, store, tmp_path, monkeypatch):
    monkeypatch.setattr(indexing, 'FRAMES_BETWEEN_SAVES', 50)
    beats = []

    def break_off():
        beats.append(1)
        if len(beats) == 220:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        examine(item_of(root / 'plain.mp4'), store, break_off)
    resumed = examine(item_of(root / 'plain.mp4'), store, break_off)
    assert len(beats) - 220 < 80
    fresh = FrameStore(tmp_path / 'fresh', keeps_frames=False)
    assert resumed == examined(root / 'plain.mp4', fresh)
    assert np.array_equal(store.frame_index(resumed).rows, fresh.frame_index(resumed).rows)
