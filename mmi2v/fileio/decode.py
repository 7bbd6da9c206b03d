"""Decodes photos to upright RGB arrays, and scales pictures."""

from pathlib import Path

import cv2
import numpy as np
from PIL import Image

from .photos import open_photo


def read_image(path: Path, short_side: int | None = None) -> np.ndarray:
    """A photo as a viewer shows it: turned by its EXIF tag, with white behind transparency."""
    image = open_photo(path, short_side)
    if image.has_transparency_data:
        image = Image.alpha_composite(Image.new('RGBA', image.size, 'white'), image.convert('RGBA'))
    return shrink(np.asarray(image.convert('RGB')), short_side)


def shrink(frame: np.ndarray, short_side: int | None) -> np.ndarray:
    """Scale down, never up, until the shorter side is ``short_side``."""
    height, width = frame.shape[:2]
    if short_side is None or min(height, width) <= short_side:
        return frame
    scale = short_side / min(height, width)
    return resize(frame, round(height * scale), round(width * scale))


def resize(frame: np.ndarray, height: int, width: int, out: np.ndarray | None = None) -> np.ndarray:
    """Bilinear, after halving as often as fits: as clean as area averaging, and much faster."""
    while frame.shape[0] >= 2 * height and frame.shape[1] >= 2 * width:
        half = (frame.shape[1] // 2, frame.shape[0] // 2)
        frame = cv2.resize(frame[: 2 * half[1], : 2 * half[0]], half, interpolation=cv2.INTER_AREA)
    return cv2.resize(frame, (width, height), dst=out, interpolation=cv2.INTER_LINEAR)
