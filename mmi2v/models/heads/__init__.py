from .direction_head import DirectionHead
from .graph_head import GraphHead
from .neighbour_head import NeighbourHead
from .outlier_head import OutlierHead
from .relation_head import RelationHead
from .simsiam_predictor import SimSiamPredictor
from .weight_norm_head import WeightNormHead

__all__ = [
    'DirectionHead',
    'GraphHead',
    'NeighbourHead',
    'OutlierHead',
    'RelationHead',
    'SimSiamPredictor',
    'WeightNormHead',
]
