# A control: no loss on the target, but its batches pass through BatchNorm.
_base_ = './adabn_u2h.py'
objectives = dict(adabn=dict(exclusive=False))
