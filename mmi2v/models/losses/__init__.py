from .bnm import BNMLoss
from .fixmatch import FixMatchLoss
from .gaussian_cross_positive import GaussianCrossPositiveLoss
from .poc import POCLoss

__all__ = ['BNMLoss', 'FixMatchLoss', 'GaussianCrossPositiveLoss', 'POCLoss']
