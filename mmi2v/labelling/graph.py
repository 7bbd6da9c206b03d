"""Runs ONNX graphs."""

import hashlib
import os
import threading
from functools import cached_property

import cv2
import numpy as np

# It reads this as it is imported, and would otherwise report to Microsoft. Import it nowhere else.
os.environ.setdefault('ORT_DISABLE_TELEMETRY', '1')
import onnxruntime

_ERRORS_ONLY = 3
_STILL_BLOCK = 4  # pixels a side, over which noise is averaged
_STILL_LEVELS = 3  # of 255


class Graph:
    """An ONNX model, loaded when it is first run.

    Each run stays on its caller's thread. Clips go side by side, so none depends on another.
    """

    def __init__(self, content: bytes, may_use_gpu: bool = False) -> None:
        self.content = content
        self._may_use_gpu = may_use_gpu
        self._loading = threading.Lock()
        self._session: onnxruntime.InferenceSession | None = None

    @cached_property
    def digest(self) -> str:
        return hashlib.sha256(self.content).hexdigest()

    def run(self, *inputs: np.ndarray) -> list[np.ndarray]:
        session = self.load()
        names = (given.name for given in session.get_inputs())
        return session.run(None, dict(zip(names, map(np.ascontiguousarray, inputs), strict=True)))

    def load(self) -> onnxruntime.InferenceSession:
        with self._loading:
            if self._session is None:
                options = onnxruntime.SessionOptions()
                options.intra_op_num_threads = 1
                options.log_severity_level = _ERRORS_ONLY
                wanted = {'CUDAExecutionProvider'} if self._may_use_gpu else set()
                gpus = wanted.intersection(onnxruntime.get_available_providers())
                providers = [*gpus, 'CPUExecutionProvider']
                self._session = onnxruntime.InferenceSession(self.content, options, providers)
            return self._session


class EncoderGraph(Graph):
    """A frozen encoder, from a clip's ``(2T, H, W, 3)`` bytes to its ``(T, D)`` features."""

    def encode(self, clip: np.ndarray) -> np.ndarray:
        """A clip in which nothing changes costs one step, as a photo does."""
        pixels = clip[[0, 0]] if is_still(clip) else clip
        (steps,) = self.run(pixels)
        return steps.repeat(len(clip) // len(pixels), 0)


def is_still(clip: np.ndarray) -> bool:
    """Whether no spot of any frame differs from the first frame's by more than noise."""
    shrink = 1 / _STILL_BLOCK
    spots = (cv2.resize(frame, None, None, shrink, shrink, cv2.INTER_AREA) for frame in clip)
    first = next(spots)
    return all(cv2.norm(first, later, cv2.NORM_INF) <= _STILL_LEVELS for later in spots)
