from .outlier_head import OutlierHead
from .simsiam_predictor import SimSiamPredictor

__all__ = ['OutlierHead', 'SimSiamPredictor']
