from .choice import OneOfViews
from .effects import JitterClipColour, RandAugmentClip
from .loading import OpenVideo, PackStreams, ReadFeatures, RenderClip
from .spatial import CropClip, FlipClip
from .temporal import SampleClip, ShuffleClip, SpeedUpClip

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
    'ShuffleClip',
    'SpeedUpClip',
]
