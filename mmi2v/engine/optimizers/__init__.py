from .schedulers import InverseDecayLR, StepAtSharesLR

__all__ = ['InverseDecayLR', 'StepAtSharesLR']
