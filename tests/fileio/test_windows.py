"""Long recordings as windows of time."""

import numpy as np
import pytest
from fileio.media_files import H264, encode, item_of, needs_ffmpeg, numbered_frame, shown

from mmi2v.errors import InputError
from mmi2v.fileio.domains import DataSettings, examine_domain, read_answers, read_timed_answers
from mmi2v.fileio.playhead import Playhead
from mmi2v.fileio.store import FrameStore
from mmi2v.fileio.video import VideoFile
from mmi2v.fileio.windows import WindowSettings, with_window_frames
from mmi2v.structures.tables import NONE_LABEL

pytestmark = needs_ffmpeg

SETTINGS = WindowSettings(longer_than=3, seconds=2, step=1)
FORMS = {
    'late.ts': f'{H264} -g 20 -output_ts_offset 5000',
    # 25 frames a second for 4 seconds, and then 5.
    'uneven.mp4': rf'-vf setpts=if(lt(N\,100)\,N\,5*N-400) -fps_mode vfr {H264}',
    'gap.mkv': rf'-vf setpts=N+gte(N\,100)*1e6 -fps_mode vfr {H264}',
    'short.mp4': f'-frames 70 {H264}',
}


@pytest.fixture(scope='module')
def store(tmp_path_factory):
    return FrameStore(tmp_path_factory.mktemp('cache'))


@pytest.fixture(scope='module')
def domain(tmp_path_factory, store):
    root = tmp_path_factory.mktemp('videos')
    frames = [numbered_frame(index) for index in range(130)]
    for name, options in FORMS.items():
        encode(root / name, frames, options)
    edited = [frames[0]] * 40 + [255 - frames[0]] * 20 + [0 * frames[0]] * 65
    encode(root / 'edited.mp4', edited, H264)
    items = [item_of(root / name) for name in (*FORMS, 'edited.mp4')]
    return examine_domain(items, store, 'videos', SETTINGS)


def video_called(domain, name):
    return next(video for video in domain.videos if video.name == name)


def frames_by_start(domain, store, name):
    windows = domain.parts_of(video_called(domain, name))
    return {part.start: shown(store.read(part, [0, part.length - 1])) for part in windows}


def test_windows_go_by_the_clock_and_the_last_ends_with_the_video(domain, store):
    expected = {0: [0, 49], 1: [25, 74], 2: [50, 99], 3.2: [80, 129]}
    assert frames_by_start(domain, store, 'late.ts') == expected
    uneven = frames_by_start(domain, store, 'uneven.mp4')
    assert (uneven[1], uneven[3], uneven[6]) == ([25, 74], [75, 104], [110, 119])


def test_hours_without_a_frame_make_no_windows(domain):
    assert len(domain.parts_of(video_called(domain, 'gap.mkv'))) <= 6


def test_a_short_clip_stays_whole_and_only_it_is_stored(domain, store):
    clip = video_called(domain, 'short.mp4')
    assert domain.parts_of(clip) == [clip]
    assert list(store.folder.glob('frames/*/*')) == [store.frames_path(clip.digest)]


def test_cuts_are_found_and_blank_windows_reach_no_model(domain):
    video = video_called(domain, 'edited.mp4')
    assert domain.recordings[video].cuts == pytest.approx([1.6, 2.4])
    assert [window.is_readable for window in domain.recordings[video].windows] == [1, 1, 1, 0]
    assert len(domain.parts_of(video)) == 3


def test_a_colour_that_drifts_is_blank(tmp_path, store):
    drifting = [np.full((16, 16, 3), 100 + second // 3, np.uint8) for second in range(20)]
    encode(tmp_path / 'a.mkv', drifting, '-vf setpts=N/TB -fps_mode vfr -c:v ffv1')
    domain = examine_domain([item_of(tmp_path / 'a.mkv')], store, 'videos', SETTINGS)
    assert (domain.segments, domain.everything[0].note) == ([], 'it is all one colour')


def test_all_windows_of_a_recording_come_from_one_pass(domain, store, monkeypatch):
    decoded = []
    decode = VideoFile._decode

    def counting(video):
        for frame in decode(video):
            decoded.append(1)
            yield frame

    monkeypatch.setattr(VideoFile, '_decode', counting)
    segments = [*domain.parts_of(video_called(domain, 'late.ts')), domain.videos[3]]
    *windows, (_, clip_frames) = with_window_frames(segments, store)
    for window, frames in windows:
        assert shown(frames[at] for at in range(50)) == [window.offset + at for at in range(50)]
    assert (len(decoded), clip_frames) == (130, {})


def test_chosen_frames_come_from_one_pass_too(domain, store, monkeypatch):
    monkeypatch.setattr(Playhead, '_rewind', None)
    monkeypatch.setattr(Playhead, '_seek', None)
    windows = domain.parts_of(video_called(domain, 'late.ts'))
    for window, frames in with_window_frames(windows, store, lambda length: [3, length - 1]):
        assert dict(zip(frames, shown(frames.values()), strict=True)) == {
            at: window.offset + at for at in (3, 49)
        }


def test_thinning_keeps_clips_and_some_of_each_recording(domain):
    thinned = domain.thinned(8)
    assert len(thinned.windows) <= 8 + len(domain.recordings) < len(domain.windows)
    assert all(map(thinned.parts_of, domain.videos))
    assert domain.thinned(len(domain.windows)) is domain


def test_answers_reach_videos_and_windows_by_time(domain, tmp_path):
    rows = 'late.ts,0,1.2,a\nlate.ts,1.2,3,b\nuneven.mp4,,,a\nshort.mp4@1-2s,,,b'
    (tmp_path / 'answers.csv').write_text(f'path,start,end,label\n{rows}')
    data = DataSettings(answers=str(tmp_path / 'answers.csv'))
    assert read_answers(data, domain.videos, ['a', 'b']) == [1, 0, None, 1, None]
    assert read_answers(data, domain.windows, ['a', 'b'])[:5] == [0, 1, NONE_LABEL, NONE_LABEL, 0]
    spans = read_timed_answers(data, domain.videos[:2], ['a', 'b'])
    assert spans == [[(0, 1.2, 0), (1.2, 3, 1)], []]


@pytest.mark.parametrize('setting', [dict(step=0), dict(step=3), dict(seconds='2')])
def test_impossible_windows_are_refused(setting):
    with pytest.raises(InputError, match='0 < step <= seconds <= longer_than'):
        WindowSettings(**setting)
