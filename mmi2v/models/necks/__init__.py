from .temporal_neck import TemporalNeck

__all__ = ['TemporalNeck']
