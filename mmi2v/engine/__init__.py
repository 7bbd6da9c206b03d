from .hooks import LabellingHook, LPCSelector, ProgressHook, ResumePointHook
from .optimizers import InverseDecayLR, StepAtSharesLR
from .runner.loop import SemiSupervisedTrainLoop
from .runner.staged_runner import StagedRunner

__all__ = [
    'InverseDecayLR',
    'LPCSelector',
    'LabellingHook',
    'ProgressHook',
    'ResumePointHook',
    'SemiSupervisedTrainLoop',
    'StagedRunner',
    'StepAtSharesLR',
]
