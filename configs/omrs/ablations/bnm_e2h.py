# Table 2, SO+BNM.
_base_ = '../i3d_e2h.py'
stages = dict(frames=dict(objectives=dict(poc=None)), select=None, fixmatch=None)
