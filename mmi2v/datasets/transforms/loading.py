"""Transforms that read what the others have chosen."""

from pathlib import Path

import cv2
import numpy as np
from mmaction.registry import TRANSFORMS
from mmaction.structures import ActionDataSample

from ...errors import InputError
from ...fileio.decode import resize
from ...fileio.domains import list_unlabelled
from ...fileio.scan import scan
from ...fileio.store import FrameStore
from ..pipeline import ClipReader, ClipShape, clips_of, start_results
from .spatial import Crop


@TRANSFORMS.register_module()
class RenderClip:
    """Reads the chosen frames, and crops, resizes and flips each once, as bytes.

    Sets ``imgs`` ``(T, H, W, 3)`` and, in a two-stream run, ``flow`` ``(T, H, W, 2)`` from the
    same frames, crop and flip.
    """

    def __call__(self, results: dict) -> dict:
        reader, indices = results['reader'], _take_indices(results)
        view = results['clip'].height_width, results.pop('crop', None), results.pop('mirror', False)
        clip = _render(reader.frames(indices), *view)
        for effect in results.pop('effects', ()):
            clip = effect(clip)
        results.update(imgs=clip, img_shape=clip.shape[1:3])
        if reader.store.flow_method:
            results['flow'] = _render(reader.flow(indices), *view)
        return results


def _take_indices(results: dict) -> np.ndarray:
    if 'frame_inds' not in results:
        raise InputError('A pipeline must choose its frames first, with SampleClip.')
    results['read_inds'] = results['frame_inds']
    return results['frame_inds']


def _render(
    frames: list[np.ndarray], size: tuple[int, int], crop: Crop | None, mirror: bool
) -> np.ndarray:
    clip = np.empty((len(frames), *size, frames[0].shape[2]), np.uint8)
    for frame, out in zip(frames, clip, strict=True):
        resize(frame[crop.box(frame.shape, size)] if crop else frame, size[0], size[1], out)
        if mirror:
            cv2.flip(out, 1, dst=out)
    if mirror and clip.shape[3] == 2:  # flow to the left now goes to the right
        clip[..., 0] = 255 - clip[..., 0]
    return clip


@TRANSFORMS.register_module()
class ReadFeatures:
    """In place of ``RenderClip``: the chosen steps of one of the ``feature_cache``'s views."""

    def __init__(self, view: str = 'plain') -> None:
        self.view = view

    def __call__(self, results: dict) -> dict:
        results['features'] = results['reader'].features[self.view][_take_indices(results)]
        return results


@TRANSFORMS.register_module()
class OpenVideo:
    """Starts an exported pipeline from the ``filename`` that ``inference_recognizer`` gives."""

    def __init__(self, clip: dict, short_side: int, flow_method: str | None = None) -> None:
        self.clip = ClipShape(**clip)
        self.store = FrameStore.at(
            keeps_frames=False, short_side=short_side, flow_method=flow_method
        )

    def __call__(self, results: dict) -> dict:
        media = scan(list_unlabelled(Path(results['filename'])), self.store, 'the video')[0]
        if not media.frames:
            raise InputError(f'{media.item.path} is unreadable: {media.note}')
        return start_results(ClipReader(media, self.store, original=True), self.clip, 0, 0)


@TRANSFORMS.register_module()
class PackStreams:
    """Ends an exported pipeline for ``TwoStreamRecognizer``."""

    def __call__(self, results: dict) -> dict:
        return dict(inputs=clips_of(results), data_samples=ActionDataSample())
