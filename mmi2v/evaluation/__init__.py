from .metrics import NeighbourPurity, VideoAccuracy

__all__ = ['NeighbourPurity', 'VideoAccuracy']
