from .choice import OneOfViews
from .effects import JitterClipColour, RandAugmentClip
from .loading import OpenVideo, PackStreams, ReadFeatures, RenderClip
from .restoring import FrameAction, RestoreLevels
from .spatial import CropClip, FlipClip
from .temporal import SampleClip, SampleRuns, ShuffleClip, SpeedUpClip

__all__ = [
    'CropClip',
    'FlipClip',
    'FrameAction',
    'JitterClipColour',
    'OneOfViews',
    'OpenVideo',
    'PackStreams',
    'RandAugmentClip',
    'ReadFeatures',
    'RenderClip',
    'RestoreLevels',
    'SampleClip',
    'SampleRuns',
    'ShuffleClip',
    'SpeedUpClip',
]
