"""A video gives the picture that a player shows, and one that shows nothing gets a note."""

import cv2
import numpy as np
import pytest
from fileio.media_files import H264, encode, ffmpeg, item_of, make_photo, needs_ffmpeg

from mmi2v.errors import InputError
from mmi2v.fileio.domains import require_mostly_readable
from mmi2v.fileio.scan import scan
from mmi2v.fileio.spans import is_blank
from mmi2v.fileio.store import FrameStore

pytestmark = needs_ffmpeg

FROM_SDR = 'zscale=tin=bt709:pin=bt709:min=gbr:rin=pc:p=bt2020:m=bt2020nc:r=tv:npl=203'
HDR = '-c:v libx264 -crf 5 -pix_fmt yuv420p10le -color_primaries bt2020 -colorspace bt2020nc'
TWINS = {
    'wide_pixels.mp4': f'-vf scale=48:64,setsar=2 {H264}',
    'narrow_pixels.mkv': f'-vf scale=192:64,setsar=1/2 {H264}',
    'bt709.mp4': f'-vf scale=out_color_matrix=bt709 -colorspace bt709 {H264}',
    'full_range.mp4': f'-vf scale=out_range=pc -color_range pc {H264}',
    'interlaced.mts': f'-flags +ildct+ilme {H264}',
    'hlg.mov': f'-vf format=gbrp,{FROM_SDR}:t=arib-std-b67 {HDR} -color_trc arib-std-b67',
    'pq.mp4': f'-vf format=gbrp,{FROM_SDR}:t=smpte2084 {HDR} -color_trc smpte2084',
}
COLOURS = np.random.default_rng(0).integers(40, 230, (3, 4, 3), np.uint8)
PICTURE = cv2.resize(COLOURS, (96, 64))


@pytest.fixture(scope='module')
def store(tmp_path_factory):
    return FrameStore(tmp_path_factory.mktemp('cache'), keeps_frames=False)


@pytest.fixture(scope='module')
def found(tmp_path_factory, store):
    root = tmp_path_factory.mktemp('videos')
    for name, options in {**TWINS, 'plain.mp4': H264}.items():
        encode(root / name, [PICTURE] * 6, options)
    film = ['-i', root / 'plain.mp4']
    cover = ['-i', make_photo(root / 'cover.jpg')]
    sound = ['-f', 'lavfi', '-i', 'sine=d=2']
    both = ['-map', 0, '-map', 1, '-c:v', 'copy']
    ffmpeg(*cover, *film, *both, root / 'cover_first.mp4')
    ffmpeg(*cover, *sound, *both, '-disposition:v', 'attached_pic', root / 'song.mp4')
    ffmpeg(*cover, *sound, *both, root / 'song.mkv')
    black = np.zeros((128, 128, 3), np.uint8)
    encode(root / 'black.mp4', [black] * 6, H264)
    second = ['-disposition:0', 0, '-disposition:1', 'default']
    ffmpeg('-i', root / 'black.mp4', *film, *both, *second, root / 'second_is_default.mkv')
    encode(root / 'blue.mp4', [black + np.uint8([0, 0, 200])] * 6, H264)
    encode(root / 'dark.mp4', [PICTURE // 30] * 6, H264)
    speck = black.copy()
    speck[64, 64] = 255
    encode(root / 'speck.mp4', [black] * 5 + [speck], H264)
    combed = np.full((64, 96, 3), 50, np.uint8)
    combed[::2, :48] = 200
    encode(root / 'combed.mts', [combed] * 6, TWINS['interlaced.mts'])
    content = bytearray((root / 'plain.mp4').read_bytes())
    at = content.rindex(b'tkhd') + 44
    content[at : at + 4] = (-1 << 16).to_bytes(4, 'big', signed=True)
    (root / 'mirrored.mp4').write_bytes(content)
    rng = np.random.default_rng(0)
    encode(root / 'noise.ts', list(rng.integers(0, 256, (6, 64, 96, 3), np.uint8)), H264)
    whole = (root / 'noise.ts').read_bytes()
    packets = len(whole) // 188 // 2 + 5
    (root / 'cut.ts').write_bytes(whole[: 188 * packets + 90])
    (root / 'cut_between_packets.ts').write_bytes(whole[: 188 * packets])
    items = [item_of(path) for path in root.iterdir()]
    return {segment.name: segment for segment in scan(items, store, 'videos')}


def error_of(store, segment, expected):
    (frame,) = store.read(segment, [3])
    assert frame.shape == expected.shape
    return np.abs(frame.astype(int) - expected).mean()


@pytest.mark.parametrize('name', [*TWINS, 'cover_first.mp4', 'second_is_default.mkv'])
def test_a_video_looks_like_its_plain_twin(found, store, name):
    assert (found[name].length, found[name].note) == (6, '')
    assert error_of(store, found[name], PICTURE) < 3


def test_a_mirroring_tag_is_obeyed(found, store):
    assert error_of(store, found['mirrored.mp4'], PICTURE[:, ::-1]) < 3


def test_interlaced_fields_leave_no_comb(found, store):
    (frame,) = store.read(found['combed.mts'], [3])
    assert np.abs(frame[:, :40].astype(int) - 125).max() < 8


@pytest.mark.parametrize(
    ('name', 'note'),
    [
        ('song.mp4', 'it has sound and a cover picture, but no video'),
        ('song.mkv', 'it has sound and a cover picture, but no video'),
        ('black.mp4', 'it is all black'),
        ('blue.mp4', 'it is all one colour'),
    ],
)
def test_a_video_with_nothing_to_see_has_no_frames(found, name, note):
    assert (found[name].length, found[name].note, is_blank(found[name])) == (0, note, True)


@pytest.mark.parametrize('name', ['dark.mp4', 'speck.mp4'])
def test_a_little_to_see_is_enough(found, name):
    assert (found[name].length, found[name].note) == (6, '')


def test_blank_videos_refuse_a_domain_only_if_there_is_nothing_else(found):
    require_mostly_readable([found['black.mp4']] * 9 + [found['plain.mp4']], 'the target')
    with pytest.raises(InputError, match='Nothing can be seen in the target: black.mp4'):
        require_mostly_readable([found['black.mp4']], 'the target')


def test_a_cut_transport_stream_gets_a_note(found):
    assert found['noise.ts'].note == ''
    assert found['cut.ts'].note.startswith('cut short: ')
    assert found['cut_between_packets.ts'].note.startswith('cut or damaged: ')
