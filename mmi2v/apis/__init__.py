"""What the command line does, for Python. Torch is imported only when one of them is called."""

from ..predictions import Prediction
from ..timelines.formats import Event
from .adapting import Run, adapt
from .exporting import export
from .predicting import predict

__all__ = ['Event', 'Prediction', 'Run', 'adapt', 'export', 'predict']
