# Table 4: k = 1, with the shuffle view alone.
_base_ = './k1_u2h.py'
_base_.branches.strong.pipeline[1].only = 'shuffle'
