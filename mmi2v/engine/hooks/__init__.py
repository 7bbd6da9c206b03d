from .checkpoint import ResumePointHook
from .labelling import LabellingHook
from .lpc_selector import LPCSelector
from .progress import ProgressHook

__all__ = ['LPCSelector', 'LabellingHook', 'ProgressHook', 'ResumePointHook']
