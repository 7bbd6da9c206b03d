"""Embeds frames in the page."""

import base64

import cv2
import numpy as np

_JPEG_QUALITY = 80


def jpeg_uri(frame: np.ndarray, longest_side: int) -> str:
    """A data URI of an RGB frame of bytes, shrunk to fit ``longest_side``."""
    height, width = frame.shape[:2]
    scale = min(1.0, longest_side / max(height, width))
    size = max(1, round(width * scale)), max(1, round(height * scale))
    small = cv2.resize(np.ascontiguousarray(frame), size, interpolation=cv2.INTER_AREA)
    options = [cv2.IMWRITE_JPEG_QUALITY, _JPEG_QUALITY]
    _, encoded = cv2.imencode('.jpg', cv2.cvtColor(small, cv2.COLOR_RGB2BGR), options)
    return f'data:image/jpeg;base64,{base64.b64encode(encoded.tobytes()).decode()}'
