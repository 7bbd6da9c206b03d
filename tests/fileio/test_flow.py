import cv2
import numpy as np
import pytest
from fileio.media_files import item_of, make_photo, make_video

from mmi2v.demo.drawing import write_video
from mmi2v.errors import InputError
from mmi2v.fileio.examine import examine, recall
from mmi2v.fileio.flow import compute_flow
from mmi2v.fileio.scan import scan
from mmi2v.fileio.store import FrameStore


def moving_texture(shifts, height=72, width=96):
    noise = np.random.default_rng(0).integers(0, 256, (height // 4, width // 4, 3), np.uint8)
    frames = [cv2.resize(noise, (width, height), interpolation=cv2.INTER_CUBIC)]
    for x, y in shifts:
        frames.append(np.roll(frames[-1], (y, x), (0, 1)))
    return frames


def in_pixels(flow):
    return (np.median(flow, (0, 1)) - 127.5) * 20 / 127.5


@pytest.mark.parametrize(('method', 'tolerance'), [('tvl1', 0.2), ('dis', 0.4)])
def test_flow_is_the_shift_to_the_next_frame(tmp_path, method, tolerance):
    shifts = [(3, 0), (0, -2), (-2, 1)]
    write_video(tmp_path / 'a.avi', moving_texture(shifts), 'FFV1')
    store = FrameStore(tmp_path / 'cache', flow_method=method)
    (segment,) = scan([item_of(tmp_path / 'a.avi')], store, 'videos')
    flows = store.read_flow(segment, range(4))
    assert [flow.shape for flow in flows] == [(72, 96, 2)] * 4
    np.testing.assert_allclose(list(map(in_pixels, flows)), [*shifts, shifts[-1]], atol=tolerance)


def test_raw_frames_without_flow_get_it_computed(tmp_path):
    (tmp_path / 'v').mkdir()
    for number, frame in enumerate(moving_texture([(4, 0), (-3, 0), (0, 0)]), 1):
        cv2.imwrite(str(tmp_path / f'v/img_{number:05}.png'), frame)
    store = FrameStore(tmp_path / 'cache', flow_method='dis')
    segment = examine(item_of(tmp_path / 'v', offset=1, frames=2), store, lambda: None)
    np.testing.assert_allclose(in_pixels(store.read_flow(segment, [0])[0]), (-3, 0), atol=0.25)


def test_flow_is_clipped_at_twenty_pixels():
    frames = moving_texture([(3, 0)], 64, 64)
    frames = [cv2.resize(frame, None, fx=8, fy=8) for frame in frames]
    x, _ = np.split(next(compute_flow(frames, 'dis')), 2)
    assert np.median(x) == 255


@pytest.mark.parametrize('size', [(8, 8), (16, 900), (900, 16)])
def test_tiny_and_narrow_frames_have_flow(size):
    flows = list(compute_flow(moving_texture([(0, 0)], *size), 'dis'))
    assert [(flow.shape, np.median(flow)) for flow in flows] == [((2 * size[0], size[1]), 128)] * 2


def test_a_photo_stands_still(tmp_path):
    store = FrameStore(tmp_path / 'cache', flow_method='dis')
    segment = examine(item_of(make_photo(tmp_path / 'a.jpg')), store, lambda: None)
    assert np.unique(store.read_flow(segment, [0])).tolist() == [128]


def test_flow_is_remembered_for_each_method(tmp_path):
    dis, tvl1 = (FrameStore(tmp_path / 'cache', flow_method=name) for name in ('dis', 'tvl1'))
    segment = examine(item_of(make_video(tmp_path / 'a.mp4')), dis, lambda: None)
    assert (recall(segment, dis), recall(segment, tvl1)) == (segment, None)


def test_a_mistyped_method_stops_the_scan(tmp_path):
    store = FrameStore(tmp_path / 'cache', flow_method='tv-l1')
    with pytest.raises(InputError, match="Did you mean 'tvl1'"):
        scan([item_of(make_video(tmp_path / 'a.mp4'))], store, 'videos')
