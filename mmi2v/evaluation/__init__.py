"""Metrics, which work under mmengine's own ``Runner`` too."""

from .label_lists import DumpPseudoLabels
from .metrics import NeighbourPurity, VideoAccuracy

__all__ = ['DumpPseudoLabels', 'NeighbourPurity', 'VideoAccuracy']
