"""The frames that a model takes from the pass that examines a file."""

import numpy as np
import pytest
from fileio.media_files import H264, encode, item_of, needs_ffmpeg, numbered_frame, shown

from mmi2v.clips.reading import ClipShape
from mmi2v.errors import InputError
from mmi2v.fileio.domains import examine_domain
from mmi2v.fileio.examine import examine_tapping
from mmi2v.fileio.store import FrameStore
from mmi2v.fileio.tapping import FrameTaker, FrameWish
from mmi2v.fileio.video import VideoFile
from mmi2v.fileio.windows import WindowSettings
from mmi2v.labelling.features import FeatureSettings, GraphFeatures
from mmi2v.models import FrozenFrames
from mmi2v.models.backbones.encoder_graph import encoder_graph

pytestmark = needs_ffmpeg

WINDOWS = WindowSettings(longer_than=3, seconds=2, step=1)
FEATURES = FeatureSettings(4, dict(plain=[dict(type='FrameAction')]))
WISH = FrameWish(FEATURES.chosen_frames, 256, WINDOWS)
FORMS = {
    'long.mp4': H264,
    'late.ts': f'{H264} -g 20 -output_ts_offset 5000',
    'uneven.mkv': rf'-vf setpts=if(lt(N\,100)\,N\,5*N-400) -fps_mode vfr {H264}',
    'short.mp4': f'-frames 70 {H264}',
    'short.avi': '-frames 60 -c:v mpeg4 -q:v 2',
}


@pytest.fixture(scope='module')
def items(tmp_path_factory):
    root = tmp_path_factory.mktemp('videos')
    for name, options in FORMS.items():
        encode(root / name, [numbered_frame(index) for index in range(130)], options)
    return [item_of(root / name) for name in FORMS]


@pytest.fixture(scope='module')
def graph():
    return encoder_graph(FrozenFrames(None, 'xclip-test', int8=True), (32, 32))


def tapped(item, store, on_send=lambda: None):
    sent = []

    def send(segment, pictures):
        sent.append((segment, dict(zip(pictures, shown(pictures.values()), strict=True))))
        on_send()

    examine_tapping(item, store, WISH, lambda: None, send)
    return sent


def test_every_part_comes_with_its_own_chosen_frames(items, tmp_path):
    store = FrameStore(tmp_path, keeps_frames=False)
    sent = [part for item in items for part in tapped(item, store)]
    domain = examine_domain(items, store, 'videos', WINDOWS)
    assert [segment.digest for segment, _ in sent] == [part.digest for part in domain.segments]
    for segment, frames in sent:
        assert frames == {at: segment.offset + at for at in FEATURES.chosen_frames(segment.length)}


def test_nothing_is_sent_once_the_file_has_changed(items, tmp_path):
    path = tmp_path / 'a.mp4'
    path.write_bytes(items[0].path.read_bytes())
    assert len(tapped(item_of(path), FrameStore(tmp_path, keeps_frames=False), path.touch)) == 1


@pytest.mark.parametrize('stamps', [[], np.arange(50) / 25, np.arange(400) / 25, np.arange(9)])
def test_a_wrong_forecast_sends_no_wrong_frame(items, tmp_path, monkeypatch, stamps):
    monkeypatch.setattr(VideoFile, 'packet_stamps', lambda *_: np.array(stamps, float))
    sent = [part for item in items for part in tapped(item, FrameStore(tmp_path, False))]
    assert {'short.mp4', 'short.avi'} <= {segment.name for segment, _ in sent}
    for segment, frames in sent:
        assert frames == {at: segment.offset + at for at in frames}


def test_encoding_ahead_gives_the_same_features_with_no_second_pass(
    items, graph, tmp_path, monkeypatch
):
    def features(name, is_ahead):
        store = FrameStore(tmp_path / name, keeps_frames=False)
        cache = GraphFeatures(FEATURES, graph, store, ClipShape(size=32))
        with cache.encoding_ahead('plain') as taker:
            domain = examine_domain(items, store, 'videos', WINDOWS, taker if is_ahead else None)
        return np.array([row['plain'] for row in cache.features(domain.segments, ['plain'], '')])

    expected = features('afterwards', False)
    monkeypatch.setattr(VideoFile, '__init__', None)  # in this process, and not the decoding ones
    assert np.array_equal(features('ahead', True), expected)


def test_an_encoders_error_is_raised(items, graph, tmp_path, monkeypatch):
    store = FrameStore(tmp_path, keeps_frames=False)
    cache = GraphFeatures(FEATURES, graph, store, ClipShape(size=32))
    monkeypatch.setattr(graph, 'encode', lambda _: 1 / 0)
    with pytest.raises(ZeroDivisionError), cache.encoding_ahead('plain') as taker:
        examine_domain(items[-1:], store, 'videos', WINDOWS, taker)


def test_a_takers_error_stops_the_scan(items, tmp_path):
    def refuse(*_):
        raise InputError('no room')

    with pytest.raises(InputError, match='no room'):
        examine_domain(items, FrameStore(tmp_path), 'videos', WINDOWS, FrameTaker(WISH, refuse))
