import cv2
import numpy as np
import pytest
import torch
from mmaction.datasets.transforms import UniformSample
from mmengine.dataset import Compose
from mmengine.registry import init_default_scope
from torchvision.transforms.v2 import functional as tv

from mmi2v.clips.effects import EFFECTS
from mmi2v.clips.reading import ClipReader, ClipShape
from mmi2v.datasets.pipeline import Pipeline, clips_of
from mmi2v.demo.drawing import write_video
from mmi2v.fileio.scan import scan
from mmi2v.fileio.store import FrameStore
from mmi2v.structures.segment import Segment

RENDER = dict(type='RenderClip')


def indices(steps, total, frames, seed=0, view_seed=0):
    reader = ClipReader(Segment('', None, length=total), None)
    return Pipeline(steps)(reader, ClipShape(frames), seed, view_seed)['frame_inds'].tolist()


def sample(mode, **options):
    return dict(type='SampleClip', mode=mode, **options)


@pytest.fixture(scope='module')
def panning(tmp_path_factory):
    """A texture that moves 2 pixels right a frame, then from frame 10 on 2 pixels down."""
    folder = tmp_path_factory.mktemp('panning')
    texture = cv2.GaussianBlur(np.random.default_rng(0).uniform(-600, 850, (96, 128, 3)), (0, 0), 3)
    shifts = [(2 * max(k - 10, 0), 2 * min(k, 10)) for k in range(20)]
    frames = [np.roll(texture, shift, (0, 1)).clip(0, 255).astype(np.uint8) for shift in shifts]
    write_video(folder / 'a.mp4', frames)
    store = FrameStore(folder / 'cache', flow_method='dis')
    return scan([Segment('a', folder / 'a.mp4', '')], store, 'it')[0], store


@pytest.mark.parametrize('total', [1, 5, 16, 150])
def test_sampling_modes(total):
    stock = UniformSample(8, test_mode=True)(dict(total_frames=total, start_index=0))
    assert indices([sample('uniform')], total, 8) == stock['frame_inds'].tolist()
    assert indices([sample('all')], total, 8) == list(range(total))
    seen = set()
    for seed in range(200):
        random = indices([sample('random')], total, 8, seed)
        assert random == sorted(random) and len(random) == 8 and len(set(random)) == min(8, total)
        run = indices([sample('consecutive')], total, 8, seed)
        assert run == [(run[0] + k) % total for k in range(8)] and (total < 8 or run == sorted(run))
        seen.update(random)
    assert seen == set(range(total))


def test_all_frames_of_a_very_long_video_are_thinned_evenly():
    chosen = indices([sample('all')], 90_000, 1)
    assert len(chosen) == 1800 and chosen[0] < 50 and chosen[-1] > 89_900


def test_dirps_temporal_views_start_from_the_weak_views_window():
    changed = 0
    for seed in range(30):
        weak = indices([sample('consecutive')], 40, 9, seed, view_seed=1)
        fast = indices([sample('consecutive'), dict(type='SpeedUpClip')], 40, 9, seed, view_seed=2)
        assert fast == list(range(min(weak[0], 23), min(weak[0], 23) + 18, 2))
        mixed = indices([sample('consecutive'), dict(type='ShuffleClip')], 40, 9, seed, seed)
        moved = np.flatnonzero(np.array(mixed) != weak)
        assert sorted(mixed) == weak and (not len(moved) or np.ptp(moved) < 3)
        changed += bool(len(moved))
    assert changed > 15


def test_one_of_views_draws_each_or_only_one():
    views = dict(a=[sample('uniform', frames=1)], b=[sample('uniform', frames=2)])
    for only, lengths in ((None, {1, 2}), ('b', {2})):
        steps = [dict(type='OneOfViews', views=views, only=only)]
        assert {len(indices(steps, 9, 1, view_seed=seed)) for seed in range(20)} == lengths


def test_views_share_one_read_and_leave_each_other_alone(panning, monkeypatch):
    reads, read = [], FrameStore.read
    monkeypatch.setattr(FrameStore, 'read', lambda *given: reads.append(given[2]) or read(*given))
    reader, clip = ClipReader(*panning), ClipShape(4, (96, 128))
    weak = Pipeline([sample('random'), RENDER])
    first = weak(reader, clip, 7, 1)['imgs'].copy()
    strong = [
        sample('random'),
        dict(type='FlipClip', probability=1),
        dict(type='RandAugmentClip', operations=9),
        RENDER,
    ]
    assert (Pipeline(strong)(reader, clip, 7, 2)['imgs'] != first).any()
    assert (weak(reader, clip, 7, 1)['imgs'] == first).all() and len(reads) == 1


def test_an_augmentation_is_drawn_once_for_the_clip(panning):
    steps = [
        sample('consecutive', stride=0),
        dict(type='CropClip', scale=(0.5, 1)),
        dict(type='FlipClip'),
    ]
    pipeline = Pipeline(
        [*steps, dict(type='RandAugmentClip'), dict(type='JitterClipColour'), RENDER]
    )
    clips = [
        pipeline(ClipReader(*panning), ClipShape(3, 32), 0, seed)['imgs'] for seed in range(40)
    ]
    assert all((clip == clip[0]).all() for clip in clips)
    assert len({clip.tobytes() for clip in clips}) == 40


@pytest.mark.parametrize(
    'name, reference',
    [
        ('brightness', lambda x: tv.adjust_brightness(x, 1.45)),
        ('colour', lambda x: tv.adjust_saturation(x, 1.45)),
        ('contrast', lambda x: tv.adjust_contrast(x, 1.45)),
        ('sharpness', lambda x: tv.adjust_sharpness(x, 1.45)),
        ('posterize', lambda x: tv.posterize(x, 6)),
        ('solarize', lambda x: tv.solarize(x, 127.5)),
        ('equalize', tv.equalize),
        ('auto_contrast', tv.autocontrast),
        ('rotate', lambda x: tv.rotate(x, 15)),
        ('translate_x', lambda x: tv.affine(x, 0, [29, 0], 1, [0])),
    ],
)
def test_effects_are_torchvisions(name, reference):
    frame = np.random.default_rng(0).integers(60, 200, (128, 128, 3), dtype=np.uint8)
    wanted = reference(torch.from_numpy(frame).permute(2, 0, 1)).permute(1, 2, 0).numpy()
    assert np.abs(EFFECTS[name](frame[None].copy(), 0.5)[0] - wanted.astype(float)).mean() < 3
    assert np.abs(frame - wanted.astype(float)).mean() > 1


def test_flow_shares_moment_crop_and_flip_with_rgb(panning):
    def view(flip):
        steps = [
            sample('uniform'),
            dict(type='CropClip', scale=0.6),
            dict(type='FlipClip', probability=flip),
            RENDER,
        ]
        return Pipeline(steps)(ClipReader(*panning), ClipShape(2, 48), 0, 3)

    plain, flipped = view(0), view(1)
    pixels = (np.median(plain['flow'], (1, 2)) - 127.5) * 20 / 127.5
    np.testing.assert_allclose(pixels, [[2, 0], [0, 2]], atol=0.3)
    assert (flipped['imgs'] == plain['imgs'][:, :, ::-1]).all()
    assert (flipped['flow'][..., 0] == 255 - plain['flow'][:, :, ::-1, 0]).all()
    assert (flipped['flow'][..., 1] == plain['flow'][:, :, ::-1, 1]).all()


@pytest.mark.parametrize('layout', ['NCTHW', 'NCHW'])
@pytest.mark.parametrize('raw', [False, True])
def test_stock_pipelines_give_the_same_clip(panning, tmp_path, layout, raw):
    media, store = panning
    if raw:
        for number, frame in enumerate(store.read(media, range(20)), 1):
            cv2.imwrite(str(tmp_path / f'img_{number:05}.png'), frame[..., ::-1])
        media = scan(
            [Segment('raw', tmp_path, '', offset=3, frames=12)], FrameStore(store.folder), 'it'
        )[0]
    choose = dict(type='UniformSample', clip_len=4, test_mode=True)
    reading = (
        [choose, dict(type='RawFrameDecode')]
        if raw
        else [dict(type='DecordInit'), choose, dict(type='DecordDecode')]
    )
    stock = Pipeline(
        [*reading, dict(type='FormatShape', input_format=layout), dict(type='PackActionInputs')]
    )
    reader, clip = (
        ClipReader(media, FrameStore(store.folder), original=True),
        ClipShape(4, (96, 128)),
    )
    theirs, ours = (
        clips_of(one(reader, clip))['rgb'] for one in (stock, Pipeline([sample('uniform'), RENDER]))
    )
    assert theirs.shape == ours.shape and (theirs.float() - ours).abs().mean() < 2


def test_stock_random_transforms_follow_the_samples_seed(panning):
    pipeline = Pipeline([dict(type='SampleFrames', clip_len=2)])
    starts = [
        pipeline(ClipReader(*panning), ClipShape(), 0, seed)['frame_inds'][0]
        for seed in (1, 2, 3, 1)
    ]
    assert starts[0] == starts[3] and len(set(starts)) > 1


@pytest.mark.parametrize('opening', [[], [dict(type='OpenVideo')]])
def test_our_transforms_read_a_video_in_mmengines_compose(panning, opening):
    init_default_scope('mmaction')
    segment, store = panning
    view = [dict(type='CropClip', centre=True), dict(type='FlipClip', probability=1)]
    steps = [sample('uniform', frames=4), *view, dict(RENDER, size=32)]
    found = Compose([*opening, *steps])(dict(filename=str(segment.path), start_index=0))
    expected = Pipeline(steps)(ClipReader(segment, store, original=True), ClipShape())
    assert (found['imgs'] == expected['imgs']).all()


def test_they_act_at_once_on_frames_that_a_stock_transform_has_decoded(panning):
    init_default_scope('mmaction')
    start = dict(filename=str(panning[0].path), start_index=0, modality='RGB')
    decode = [dict(type='DecordInit'), sample('uniform', frames=4), dict(type='DecordDecode')]
    view = [dict(type='CropClip', scale=0.5, centre=True), dict(type='FlipClip', probability=1)]
    plain, viewed = (np.array(Compose(s)(dict(start))['imgs']) for s in (decode, decode + view))
    assert (viewed == plain[:, 24:72, 40:88][:, :, ::-1]).all()
    jittered = Compose([*decode, dict(type='JitterClipColour')])(dict(start))['imgs']
    assert np.shape(jittered) == plain.shape and (jittered != plain).any()
