from .choice import OneOfViews
from .effects import JitterClipColour, RandAugmentClip
from .loading import OpenVideo, PackStreams, ReadFeatures, RenderClip
from .spatial import CropClip, FlipClip
from .temporal import SampleClip, SampleRuns, ShuffleClip, SpeedUpClip

__all__ = [
    'CropClip',
    'FlipClip',
    'JitterClipColour',
    'OneOfViews',
    'OpenVideo',
    'PackStreams',
    'RandAugmentClip',
    'ReadFeatures',
    'RenderClip',
    'SampleClip',
    'SampleRuns',
    'ShuffleClip',
    'SpeedUpClip',
]
