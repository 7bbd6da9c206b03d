# Table 2, SO+BNM.
_base_ = '../i3d_b2u.py'
stages = dict(frames=dict(objectives=dict(poc=None)), select=None, fixmatch=None)
