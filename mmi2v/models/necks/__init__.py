from .cue_blend_neck import CueBlendNeck
from .temporal_neck import TemporalNeck

__all__ = ['CueBlendNeck', 'TemporalNeck']
