import os

import numpy as np
import pytest
from fileio.media_files import (
    H264,
    encode,
    ffmpeg,
    item_of,
    needs_ffmpeg,
    numbered_frame,
    shown,
)

from mmi2v.fileio.scan import scan
from mmi2v.fileio.store import FrameStore, pack_key

pytestmark = needs_ffmpeg

COUNT = 60
# Six frames in quick succession, and then only every ninth.
UNEVEN = [index for index in range(COUNT) if index < 6 or index % 9 == 0]
DROP = r'-vf select=lt(n\,6)+not(mod(n\,9)) -fps_mode vfr'
RESERVED = 'colour_primaries=0:transfer_characteristics=0:matrix_coefficients=3'
WHOLE = {
    'h264.mp4': f'{H264} -bf 3 -g 50 -sc_threshold 0 -movflags +faststart',
    'h264.mkv': H264,
    'h264_b_frames.avi': f'{H264} -bf 3',
    'mpeg4_b_frames.avi': '-c:v mpeg4 -bf 2 -q:v 2',
    'mpeg1.mpg': '-c:v mpeg1video -bf 2 -q:v 2',
    'stream.ts': H264,
    'h265.mp4': '-c:v libx265 -pix_fmt yuv420p -preset ultrafast -x265-params pools=none',
    'ten_bit.mov': '-c:v libx264 -pix_fmt yuv420p10le -preset veryfast',
    'av1.mp4': '-c:v libaom-av1 -pix_fmt yuv420p -usage realtime -cpu-used 8',
    'vp9.webm': '-c:v libvpx-vp9 -pix_fmt yuv420p -deadline realtime',
    'animated.gif': '',
    'UPPER.MP4': H264,
    'no_stamps.h264': H264,
    'latin_title.avi': os.fsdecode(b'-c:v mpeg4 -q:v 2 -metadata title=caf\xe9'),
    'reserved_colours.mp4': f'{H264} -bsf:v h264_metadata={RESERVED}',
    'log_colours.mp4': f'{H264} -color_trc log100',
    '-ходьба #1 100%d.mp4': H264,
    os.fsdecode(b'latin\xe9.mp4'): H264,
}
SIZES = {'odd.mp4': (37, 51), 'narrow.mp4': (200, 16), 'large.mp4': (300, 500)}
TRUNCATED = ('h264.mp4', 'h264.mkv', 'mpeg4_b_frames.avi')


@pytest.fixture(scope='module')
def store(tmp_path_factory):
    return FrameStore(tmp_path_factory.mktemp('cache'))


@pytest.fixture(scope='module')
def found(tmp_path_factory, store):
    root = tmp_path_factory.mktemp('videos')
    frames = [numbered_frame(index) for index in range(COUNT)]
    for name, options in WHOLE.items():
        encode(root / name, frames, options)
    for name, size in SIZES.items():
        sized = [numbered_frame(index, *size) for index in range(5)]
        encode(root / name, sized, '-c:v libx264 -pix_fmt yuv444p -preset ultrafast')
    for suffix in ('mp4', 'mkv'):
        encode(root / f'uneven.{suffix}', frames, f'{DROP} {H264}')
    encode(root / 'single.mp4', frames[7:8], H264)
    # 50 minutes at a stated 1,000 frames a second would be over the limit on length.
    encode(
        root / 'clock_rate.mkv', frames[:4], f'-vf setpts=N*1000/TB -fps_mode vfr -r 1000 {H264}'
    )
    ffmpeg('-ss', 1.6, '-i', root / 'h264.mp4', '-c', 'copy', root / 'trimmed.mp4')
    for turns in (1, 2, 3):
        encode(root / f'lying{turns}.mp4', [np.rot90(frame, -turns) for frame in frames], H264)
        _tag_rotation(root / f'lying{turns}.mp4', turns)
    encode(root / 'second.ts', [numbered_frame(index, 96, 128) for index in range(60, 70)], H264)
    joined = (root / 'stream.ts').read_bytes() + (root / 'second.ts').read_bytes()
    (root / 'resized.ts').write_bytes(joined)
    for name in TRUNCATED:
        whole = (root / name).read_bytes()
        cut = whole.rindex(b'idx1') if name.endswith('.avi') else len(whole)
        (root / f'cut_{name}').write_bytes(whole[: cut - 200])
    (root / 'no_index.mp4').write_bytes((root / 'UPPER.MP4').read_bytes()[:1500])
    whole = (root / 'h264.mp4').read_bytes()
    (root / 'header_only.mp4').write_bytes(whole[: whole.index(b'mdat') + 4])
    (root / 'empty.mp4').touch()
    (root / 'page.mp4').write_text('<html>404</html>')
    ffmpeg('-f', 'lavfi', '-i', 'sine=d=0.1', root / 'audio.mp4')
    encode(root / 'wide.mp4', [numbered_frame(0, 16, 8200)], H264)
    items = [item_of(path) for path in root.iterdir()]
    return {segment.name: segment for segment in scan(items, store, 'videos')}


def _tag_rotation(path, turns):
    """Write the track's matrix as phones do. ffmpeg's option for it differs between versions."""
    cos, sin = [(0, 1), (-1, 0), (0, -1)][turns - 1]
    matrix = np.array([cos, -sin, 0, sin, cos, 0, 0, 0, 1 << 14]) << 16
    content = bytearray(path.read_bytes())
    at = content.rindex(b'tkhd') + 44
    content[at : at + 36] = matrix.astype('>i4').tobytes()
    path.write_bytes(content)


EXPECTED = {
    **dict.fromkeys([*WHOLE, 'lying1.mp4', 'lying2.mp4', 'lying3.mp4'], range(COUNT)),
    **dict.fromkeys(SIZES, range(5)),
    'uneven.mp4': UNEVEN,
    'uneven.mkv': UNEVEN,
    'single.mp4': [7],
    'clock_rate.mkv': range(4),
    'trimmed.mp4': range(40, COUNT),
    'resized.ts': range(70),
}


@pytest.mark.parametrize('name', EXPECTED, ids=ascii)
def test_frame_k_is_frame_k_and_upright(found, store, name):
    segment, expected = found[name], list(EXPECTED[name])
    assert (segment.kind, segment.length) == ('video', len(expected))
    for read in (store.read, store.read_original):
        assert shown(read(segment, range(segment.length))) == expected
        some = [segment.length // 2, segment.length // 2, segment.length - 1]
        assert shown(read(segment, some)) == [expected[index] for index in some]


def test_whole_files_are_not_called_cut_short(found):
    notes = {name: found[name].note for name in EXPECTED if found[name].note}
    assert notes == {'trimmed.mp4': 'trimmed or damaged: 20 frames decode, and its header says 60'}


def test_frames_are_shrunk_but_never_enlarged(found, store):
    shapes = [store.read(found[name], [0])[0].shape[:2] for name in (*SIZES, 'lying1.mp4')]
    assert shapes == [(37, 51), (200, 16), (256, 427), (48, 64)]


@pytest.mark.parametrize('name', TRUNCATED)
def test_a_file_that_lacks_only_its_end_is_used_with_a_note(found, store, name):
    segment = found[f'cut_{name}']
    assert 40 < segment.length < COUNT
    assert segment.note == f'cut short: {segment.length} of 60 frames decode'
    assert shown(store.read(segment, range(40))) == list(range(40))


@pytest.mark.parametrize(
    ('name', 'reason'),
    [
        ('empty.mp4', 'the file is empty'),
        ('audio.mp4', 'no video stream can be opened in it'),
        ('page.mp4', 'no video stream can be opened in it'),
        ('no_index.mp4', 'no video stream can be opened in it'),
        ('header_only.mp4', 'none of its frames can be decoded'),
        ('wide.mp4', 'its frames are 8200x16, over the limit of 8192 a side'),
    ],
)
def test_a_file_with_no_frames_has_its_reason(found, name, reason):
    assert (found[name].length, found[name].note) == (0, reason)


def test_only_readable_files_leave_a_pack(found, store):
    packs = {store.frames_path(pack_key(segment)) for segment in found.values() if segment.length}
    assert set(store.folder.glob('frames/*/*')) == packs
