"""Opens a photo of any format and depth as an upright Pillow image of bytes."""

from pathlib import Path

import cv2
import numpy as np
import pillow_heif
from PIL import Image, ImageOps, TiffImagePlugin

from ..errors import InputError

# The values that stand for white in floats, and in 8, 10, 12, 14 and 16 bits.
_WHITES = (1, 255, 1023, 4095, 16383, 65535)


def open_photo(path: Path, short_side: int | None) -> Image.Image:
    """``short_side`` lets a JPEG be decoded at a fraction of its size."""
    try:
        file = Image.open(path)
    except Image.UnidentifiedImageError:
        if pillow_heif.is_supported(path):
            return pillow_heif.open_heif(path).to_pillow()
        if (deep := _deep_tiff(path)) is None:
            raise
        return deep
    with file:
        if file.format == 'EPS':  # Pillow would run it as a program, with Ghostscript
            raise InputError('it is PostScript, not a photo')
        # Pillow keeps only the high byte of deep colour, which is black if 12 bits are used.
        is_deep = isinstance(file, TiffImagePlugin.TiffImageFile) and _bits(file) > 8
        if is_deep and (deep := _deep_tiff(path)):
            return deep
        if short_side:
            file.draft('RGB', (short_side, short_side))
        image = ImageOps.exif_transpose(file)
    return Image.fromarray(_as_bytes(np.asarray(image))) if image.mode[0] in 'IF' else image


def _bits(file: TiffImagePlugin.TiffImageFile) -> int:
    return int(np.max(file.tag_v2.get(TiffImagePlugin.BITSPERSAMPLE, 1)))


def _deep_tiff(path: Path) -> Image.Image | None:
    content = path.read_bytes()
    if not content.startswith(tuple(TiffImagePlugin.PREFIXES)):
        return None
    flags = cv2.IMREAD_ANYDEPTH | cv2.IMREAD_ANYCOLOR
    if (values := cv2.imdecode(np.frombuffer(content, np.uint8), flags)) is None:
        return None
    return Image.fromarray(_as_bytes(values if values.ndim == 2 else values[..., 2::-1]))


def _as_bytes(values: np.ndarray) -> np.ndarray:
    """Files don't say how much of their range they use, so the brightest value tells."""
    values = np.nan_to_num(values.astype(np.float32), posinf=0, neginf=0)
    values -= min(values.min(), 0)
    brightest = float(values.max()) or 1
    white = next((white for white in _WHITES if white / 4 <= brightest <= white), brightest)
    return (values * (255 / white)).round().astype(np.uint8)
