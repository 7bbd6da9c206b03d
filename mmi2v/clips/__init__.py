"""From a segment to a clip: reading, and the transforms. Nothing here imports torch."""

from .effects import JitterClipColour, RandAugmentClip
from .loading import OpenVideo, ReadFeatures, RenderClip
from .restoring import FrameAction, RestoreLevels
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
