from .direction_head import DirectionHead
from .outlier_head import OutlierHead
from .simsiam_predictor import SimSiamPredictor

__all__ = ['DirectionHead', 'OutlierHead', 'SimSiamPredictor']
