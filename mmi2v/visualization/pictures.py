"""Makes the small pictures that pages show."""

import base64

import cv2
import numpy as np

from ..structures.segment import Segment

_JPEG_QUALITY = 80
_FRAMES_WORTH_DECODING = 30


def cover_frame(segment: Segment) -> int:
    """The frame that stands for a video: its middle one, unless reaching that would take long."""
    return min(segment.length // 2, _FRAMES_WORTH_DECODING)


def jpeg(frame: np.ndarray, longest_side: int) -> bytes:
    """An RGB frame of bytes, shrunk to fit ``longest_side``."""
    height, width = frame.shape[:2]
    scale = min(1.0, longest_side / max(height, width))
    size = max(1, round(width * scale)), max(1, round(height * scale))
    small = cv2.resize(np.ascontiguousarray(frame), size, interpolation=cv2.INTER_AREA)
    options = [cv2.IMWRITE_JPEG_QUALITY, _JPEG_QUALITY]
    _, encoded = cv2.imencode('.jpg', cv2.cvtColor(small, cv2.COLOR_RGB2BGR), options)
    return encoded.tobytes()


def jpeg_uri(frame: np.ndarray, longest_side: int) -> str:
    return f'data:image/jpeg;base64,{base64.b64encode(jpeg(frame, longest_side)).decode()}'
