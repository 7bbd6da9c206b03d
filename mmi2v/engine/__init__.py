"""A loop, hooks and schedules, which work under mmengine's own ``Runner`` too."""

from .data_parallel import AnyDeviceDataParallel
from .hooks import LabellingHook, LPCSelector, ProgressHook, ResumePointHook
from .loop import SemiSupervisedTrainLoop
from .optimizers import InverseDecayLR, StepAtSharesLR

__all__ = [
    'AnyDeviceDataParallel',
    'InverseDecayLR',
    'LPCSelector',
    'LabellingHook',
    'ProgressHook',
    'ResumePointHook',
    'SemiSupervisedTrainLoop',
    'StepAtSharesLR',
]
