"""The steps that stages are made of, one in each file."""

from .fit_cues import FitCues
from .refine_labels import RefineLabels
from .score_names import ScoreNames
from .score_target import ScoreTarget
from .threshold_frames import ThresholdFrames
from .train import Train

__all__ = ['FitCues', 'RefineLabels', 'ScoreNames', 'ScoreTarget', 'ThresholdFrames', 'Train']
