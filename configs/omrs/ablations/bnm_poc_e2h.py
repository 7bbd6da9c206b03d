# Table 2, SO+BNM+POC.
_base_ = '../i3d_e2h.py'
stages = dict(select=None, fixmatch=None)
