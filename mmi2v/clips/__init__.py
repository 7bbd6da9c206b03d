"""From a segment to a clip: reading, and the transforms. Nothing here imports torch."""

from collections.abc import Sequence

from ..errors import require_choice
from .effects import JitterClipColour, RandAugmentClip
from .loading import OpenVideo, ReadFeatures, RenderClip
from .reading import ClipReader, ClipShape
from .restoring import FrameAction, RestoreLevels
from .results import seeded, start_results
from .spatial import CropClip, FlipClip
from .temporal import SampleClip, SampleRuns, ShuffleClip, SpeedUpClip

CLIP_TRANSFORMS: dict[str, type] = {
    transform.__name__: transform
    for transform in (
        *(OpenVideo, SampleClip, SampleRuns, ShuffleClip, SpeedUpClip),
        *(CropClip, FlipClip, FrameAction),
        *(JitterClipColour, RandAugmentClip, RestoreLevels),
        *(ReadFeatures, RenderClip),
    )
}
# Those that leave the choice of frames as it is.
PICTURE_TRANSFORMS = frozenset(
    transform.__name__
    for transform in (
        *(CropClip, FlipClip, FrameAction),
        *(JitterClipColour, RandAugmentClip, RestoreLevels),
    )
)


def run_clip_transforms(
    pipeline: Sequence[dict], reader: ClipReader, clip: ClipShape, seed: int
) -> dict:
    """The results of a pipeline that is made of these transforms alone."""
    results = seeded(start_results(reader, clip), seed, seed)
    for step in pipeline:
        arguments = dict(step)
        require_choice('A transform', name := arguments.pop('type'), CLIP_TRANSFORMS)
        results = CLIP_TRANSFORMS[name](**arguments)(results)
    return results
