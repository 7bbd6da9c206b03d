from .bottleneck_neck import BottleneckNeck
from .cue_blend_neck import CueBlendNeck
from .temporal_neck import TemporalNeck

__all__ = ['BottleneckNeck', 'CueBlendNeck', 'TemporalNeck']
