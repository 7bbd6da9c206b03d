# Table 4: k = 1, with the speed view alone.
_base_ = './k1_u2h.py'
_base_.branches.strong.pipeline[1].only = 'speed'
