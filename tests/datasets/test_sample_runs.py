import pytest

from mmi2v.clips import SampleRuns


def chosen(total, seed=0, **options):
    results = dict(total_frames=total, sample_seed=seed)
    return SampleRuns(length=4, frames=12, **options)(results)['frame_inds'].tolist()


@pytest.mark.parametrize(
    'total, frames', [(33, [5, 6, 7, 8, 15, 16, 17, 18, 25, 26, 27, 28]), (3, [0, 1, 2, 2] * 3)]
)
def test_runs_for_testing_are_even_and_inside_the_video(total, frames):
    assert chosen(total, centre=True) == frames


def test_runs_for_training_start_anywhere_in_their_own_stretch():
    starts = zip(*(chosen(33, seed)[::4] for seed in range(100)), strict=True)
    assert [set(places) for places in starts] == [set(range(k, k + 10)) for k in (0, 10, 20)]
