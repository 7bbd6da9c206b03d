import struct
import zlib

import cv2
import numpy as np
import pillow_heif
import pytest
from fileio.media_files import index_of, item_of, make_photo, numbered_frame, shown
from PIL import Image

from mmi2v.fileio.scan import scan
from mmi2v.fileio.store import FrameStore

TURNS = Image.Transpose
# How a camera stores a picture under each EXIF orientation.
STORED = {
    2: TURNS.FLIP_LEFT_RIGHT,
    3: TURNS.ROTATE_180,
    4: TURNS.FLIP_TOP_BOTTOM,
    5: TURNS.TRANSPOSE,
    6: TURNS.ROTATE_90,
    7: TURNS.TRANSVERSE,
    8: TURNS.ROTATE_270,
}
FORMS = {
    'png_inside.jpg': ('RGB', 'PNG'),
    'UPPER.JPG': ('RGB', 'JPEG'),
    'photo.webp': ('RGB', 'WEBP'),
    'cmyk.jpg': ('CMYK', 'JPEG'),
    'palette.png': ('P', 'PNG'),
    'opaque.png': ('RGBA', 'PNG'),
    'photo.tiff': ('RGB', 'TIFF'),
}

# Each form's white.
DEEP = {
    'twelve_bit.tif': np.uint16(4095),
    'sixteen_bit.tif': np.uint16(65535),
    'thirty_two_bit.tif': np.int32(2**31 - 1),
    'float.tif': np.float32(1),
    'float_bytes.tif': np.float32(255),
}
RAMP = np.linspace(0, 1, 48).reshape(4, 4, 3)


@pytest.fixture(scope='module')
def store(tmp_path_factory):
    return FrameStore(tmp_path_factory.mktemp('cache'))


@pytest.fixture(scope='module')
def found(tmp_path_factory, store):
    root = tmp_path_factory.mktemp('photos')
    picture = Image.fromarray(numbered_frame(37))
    for name, (mode, kind) in FORMS.items():
        picture.convert(mode).save(root / name, kind)
    for orientation, turn in STORED.items():
        exif = Image.Exif()
        exif[0x0112] = orientation
        picture.transpose(turn).save(root / f'exif{orientation}.jpg', exif=exif)
    pillow_heif.from_pillow(picture).save(root / 'phone.HEIC')
    exif[0x0112] = 6
    turned = pillow_heif.from_pillow(picture.transpose(STORED[6]))
    turned.save(root / 'turned.heic', exif=exif.tobytes())
    for name, white in DEEP.items():
        values = (RAMP * white).astype(white.dtype)
        plain = [cv2.IMWRITE_TIFF_COMPRESSION, 1]
        cv2.imwrite(str(root / f'colour_{name}'), values[..., ::-1], plain)
        cv2.imwrite(str(root / f'grey_{name}'), values[..., 2], plain)
    Image.new('L', (8, 8), 100).save(root / 'grey.jpg')
    Image.fromarray(np.full((8, 8), 100 * 257, np.uint16)).save(root / 'grey16.png')
    Image.new('RGBA', (8, 8), (0, 0, 0, 155)).save(root / 'alpha.png')
    Image.new('LA', (8, 8), (0, 155)).save(root / 'grey_alpha.png')
    later = [Image.fromarray(numbered_frame(index)) for index in (38, 39)]
    for name in ('animated.gif', 'animated.jpg'):
        picture.save(root / name, 'GIF', save_all=True, append_images=later)
    whole = make_photo(root / 'whole.jpg').read_bytes()
    (root / 'cut.jpg').write_bytes(whole[:-100])
    (root / 'page.jpg').write_text('<html>404</html>')
    picture.save(root / 'postscript.jpg', 'EPS')
    huge = bytearray((root / 'alpha.png').read_bytes())
    huge[16:24] = struct.pack('>II', 20_000, 20_000)
    huge[29:33] = struct.pack('>I', zlib.crc32(huge[12:29]))
    (root / 'huge.png').write_bytes(huge)
    (root / 'link.jpg').symlink_to('gone.jpg')
    items = [item_of(path) for path in root.iterdir()]
    return {segment.name: segment for segment in scan(items, store, 'photos')}


@pytest.mark.parametrize(
    'name', [*FORMS, 'phone.HEIC', 'turned.heic', *(f'exif{number}.jpg' for number in STORED)]
)
def test_a_photo_is_read_as_a_viewer_shows_it(found, store, name):
    segment = found[name]
    assert (segment.kind, segment.length, segment.note) == ('image', 1, '')
    for read in (store.read, store.read_original):
        (frame,) = read(segment, [0])
        assert (index_of(frame), frame.shape) == (37, (48, 64, 3))


@pytest.mark.parametrize('name', ['grey.jpg', 'grey16.png', 'alpha.png', 'grey_alpha.png'])
def test_grey_stays_grey_and_white_lies_behind_transparency(found, store, name):
    assert store.read_original(found[name], [0])[0].tolist() == [[[100] * 3] * 8] * 8


@pytest.mark.parametrize('name', DEEP)
def test_a_deep_tiff_keeps_its_brightness(found, store, name):
    for form, expected in (('colour', RAMP), ('grey', RAMP[..., [2, 2, 2]])):
        (frame,) = store.read_original(found[f'{form}_{name}'], [0])
        np.testing.assert_allclose(frame, 255 * expected, atol=1)


def test_the_same_bytes_as_photo_and_as_video_do_not_share_frames(found, store):
    assert (found['animated.jpg'].length, found['animated.gif'].length) == (1, 3)
    assert shown(store.read(found['animated.gif'], [0, 1, 2])) == [37, 38, 39]


@pytest.mark.parametrize(
    ('name', 'reason'),
    [
        ('cut.jpg', 'it cannot be decoded: image file is truncated'),
        ('page.jpg', 'it is not an image in a known format'),
        ('postscript.jpg', 'it is PostScript'),
        ('huge.png', 'exceeds limit of 178956970 pixels'),
        ('link.jpg', 'no such file or directory'),
    ],
)
def test_an_unreadable_photo_has_its_reason(found, name, reason):
    assert found[name].length == 0
    assert reason in found[name].note
