"""The steps that stages are made of, one in each file."""

from . import auto
from .stata import StatA
from .threshold_frames import ThresholdFrames
from .train import Train
from .transclip import TransCLIP

__all__ = ['StatA', 'ThresholdFrames', 'Train', 'TransCLIP', 'auto']
