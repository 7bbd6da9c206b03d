from .backbones import FrozenFrames, InceptionI3D
from .heads import DirectionHead, OutlierHead, SimSiamPredictor
from .losses import BNMLoss, FixMatchLoss, GaussianCrossPositiveLoss, POCLoss
from .memory_bank import MemoryBank
from .names import NameMatcher
from .necks import CueBlendNeck, TemporalNeck
from .objectives import Iteration, Objective
from .recognizers import DomainAdaptor, TwoStreamRecognizer

__all__ = [
    'BNMLoss',
    'CueBlendNeck',
    'DirectionHead',
    'DomainAdaptor',
    'FixMatchLoss',
    'FrozenFrames',
    'GaussianCrossPositiveLoss',
    'InceptionI3D',
    'MemoryBank',
    'NameMatcher',
    'Objective',
    'OutlierHead',
    'POCLoss',
    'SimSiamPredictor',
    'Iteration',
    'TemporalNeck',
    'TwoStreamRecognizer',
]
