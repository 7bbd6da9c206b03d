# Table 2, SO: the frame model on the source alone, with C outputs.
_base_ = '../i3d_s2u.py'
source_only = True
