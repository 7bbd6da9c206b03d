"""Transforms that open a sample, and that read what the others have chosen."""

from collections.abc import Sequence

import numpy as np

from ..errors import InputError
from ..fileio.store import FrameStore
from .reading import ClipShape, open_stock_sample
from .rendering import render


class OpenVideo:
    """The start of a pipeline in a stock dataset or ``inference_recognizer``, for our decoder.

    Args:
        clip: ``frames`` and ``size``, for the transforms that aren't given their own.
        keep_frames: Decode each video once into the frame store, and read from there.
    """

    def __init__(
        self,
        clip: dict | None = None,
        short_side: int = 256,
        flow_method: str | None = None,
        keep_frames: bool = False,
    ) -> None:
        self.clip = ClipShape(**clip) if clip else None
        self.store = FrameStore.at(
            keeps_frames=keep_frames, short_side=short_side, flow_method=flow_method
        )

    def __call__(self, results: dict) -> dict:
        results.pop('video_reader', None)  # MMAction2Inferencer opens decord first
        if 'reader' not in results:
            reader = open_stock_sample(results, self.store)
            results.update(reader=reader, total_frames=reader.length)
        if self.clip:
            results['clip'] = self.clip
        return results


class RenderClip:
    """The reading of the chosen frames, with one crop, resize and flip for each, as bytes.

    It sets ``imgs`` ``(T, H, W, 3)`` and, in a two-stream run, ``flow`` ``(T, H, W, 2)`` from the
    same frames, crop and flip.

    Args:
        size: One side, or height and width. The config's ``clip.size`` unless given.
    """

    def __init__(self, size: int | Sequence[int] | None = None) -> None:
        self.shape = ClipShape(size=size) if size else None

    def __call__(self, results: dict) -> dict:
        indices = _take_indices(results)
        shape = self.shape or results.get('clip')
        if shape is None:
            raise InputError('RenderClip needs a size here, such as size=224.')
        reader = results['reader']
        view = shape.height_width, results.pop('crop', None), results.pop('mirror', False)
        clip = render(reader.frames(indices), *view)
        for effect in results.pop('effects', ()):
            clip = effect(clip)
        results.update(imgs=clip, img_shape=clip.shape[1:3])
        if reader.store.flow_method:
            results['flow'] = render(reader.flow(indices), *view)
        return results


class ReadFeatures:
    """The chosen steps of one of the ``feature_cache``'s views, in place of ``RenderClip``."""

    def __init__(self, view: str = 'plain') -> None:
        self.cached_view = view

    def __call__(self, results: dict) -> dict:
        indices = _take_indices(results)
        if self.cached_view not in results['reader'].features:
            raise InputError(
                "ReadFeatures needs a feature_cache, and so runner_type='StagedRunner'."
            )
        results['features'] = results['reader'].features[self.cached_view][indices]
        return results


def _take_indices(results: dict) -> np.ndarray:
    if 'frame_inds' not in results:
        raise InputError('A pipeline must choose its frames first, with SampleClip.')
    if 'reader' not in results:
        raise InputError('RenderClip has no file to read. Start the pipeline with OpenVideo.')
    results['read_inds'] = results['frame_inds'] - results.get('start_index', 0)
    return results['read_inds']
