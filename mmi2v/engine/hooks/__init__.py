from .checkpoint import ResumePointHook
from .cue_fitting import CueFittingHook
from .label_refiner import LabelRefiner
from .labelling import LabellingHook
from .lpc_selector import LPCSelector
from .progress import ProgressHook

__all__ = [
    'CueFittingHook',
    'LPCSelector',
    'LabelRefiner',
    'LabellingHook',
    'ProgressHook',
    'ResumePointHook',
]
