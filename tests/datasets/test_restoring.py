import numpy as np
import pytest

from mmi2v.clips import FrameAction, RestoreLevels


def scenery(height, width, frames=4):
    """A still, textured scene with sensor noise."""
    rng = np.random.default_rng(0)
    scene = rng.integers(60, 120, (height // 6, width // 6, 3)).repeat(6, 0).repeat(6, 1)
    return (scene + rng.integers(-4, 5, (frames, height, width, 3))).astype(np.uint8)


def through(transform, clip):
    return np.stack(transform(dict(imgs=list(clip)))['imgs'])


@pytest.mark.parametrize('is_portrait', [False, True])
@pytest.mark.parametrize('places', [[0], [80], [166], [0, 166]])
def test_what_moves_stays_in_view_wherever_it_is(places, is_portrait):
    clip = scenery(108, 192)
    for time, frame in enumerate(clip):
        for place in places:
            frame[40:60, place + 2 * time : place + 2 * time + 20] = 255
    clip = clip.swapaxes(1, 2).copy() if is_portrait else clip
    kept = through(FrameAction(), clip)
    assert (kept == 255).sum() >= (1 if len(places) == 1 else 5 / 6) * (clip == 255).sum()
    assert len(places) > 1 or max(kept.shape[1:3]) == 144


@pytest.mark.parametrize('darkness', [1, 8])
@pytest.mark.parametrize('borders', [(0, 0), (20, 0), (0, 60), (10, 30)])
def test_black_borders_are_cut_off_exactly(borders, darkness):
    picture = scenery(90, 120) // darkness
    rows, columns = borders
    framed = np.pad(picture, ((0, 0), (rows, rows), (columns, columns), (0, 0)))
    assert np.array_equal(through(FrameAction(), framed), picture)


def test_a_black_background_is_no_border():
    clip = np.zeros((2, 64, 64, 3), np.uint8)
    clip[:, 20:44, 20:44] = 200
    assert np.array_equal(through(FrameAction(), clip), clip)


@pytest.mark.parametrize('gain, offset', [(0.1, 0), (0.25, 150)])
def test_dark_and_washed_out_clips_get_their_range_back(gain, offset):
    ramp = np.broadcast_to(np.arange(256.0)[:, None], (2, 8, 256, 3))
    assert np.array_equal(through(RestoreLevels(), ramp.astype(np.uint8)), ramp)
    restored = through(RestoreLevels(), (gain * ramp + offset).astype(np.uint8))
    assert np.ptp(restored) > 200 and 85 < restored.mean() < 150


@pytest.mark.parametrize('level', [0, 255])
def test_a_blank_clip_passes(level):
    clip = np.full((2, 20, 60, 3), level, np.uint8)
    assert np.ptp(through(RestoreLevels(), through(FrameAction(), clip))) == 0
