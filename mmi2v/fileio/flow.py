"""Optical flow from frames, as bytes: 0 and 255 stand for 20 pixels to the left and right."""

from collections.abc import Iterable, Iterator

import cv2
import numpy as np

from ..errors import OPENCV_REMEDY, InputError, require_choice

FLOW_BOUND = 20


def flow_estimator(method: str) -> cv2.DenseOpticalFlow:
    require_choice('flow_method', method, ('tvl1', 'dis'))
    if method == 'dis':
        return cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_FAST)
    if not hasattr(cv2, 'optflow') or not hasattr(cv2.optflow, 'DualTVL1OpticalFlow'):
        raise InputError(
            "TV-L1 is in OpenCV's contrib build, which opencv-python has overwritten. "
            f"{OPENCV_REMEDY}, or set flow_method='dis'."
        )
    return cv2.optflow.DualTVL1OpticalFlow.create()


def compute_flow(frames: Iterable[np.ndarray], method: str) -> Iterator[np.ndarray]:
    """For each RGB frame, the flow to the next one, as a grey image with x above y.

    The last frame repeats the flow before it, so both streams have the same length.
    """
    estimator = flow_estimator(method)
    previous = None
    packed = None
    for frame in frames:
        height, width = frame.shape[:2]
        # DIS refuses, or crashes on, frames much smaller than its patches' pyramid.
        padding = ((0, max(64 - height, 0)), (0, max(64 - width, 0)))
        grey = np.pad(cv2.cvtColor(frame, cv2.COLOR_RGB2GRAY), padding, mode='edge')
        if previous is None:
            packed = np.full((2 * height, width), 128, np.uint8)
        else:
            flow = estimator.calc(previous, grey, None)[:height, :width]  # type: ignore[call-overload]
            levels = (flow * (127.5 / FLOW_BOUND) + 127.5).round().clip(0, 255).astype(np.uint8)
            packed = np.concatenate([levels[..., 0], levels[..., 1]])
            yield packed
        previous = grey
    if packed is not None:
        yield packed


def unpack_flow(packed: np.ndarray) -> np.ndarray:
    """``(2H, W)`` to ``(H, W, 2)``."""
    return cv2.merge(np.split(packed, 2))
