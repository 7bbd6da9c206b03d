# Table 2, SO+BNM+POC.
_base_ = '../i3d_b2u.py'
stages = dict(select=None, fixmatch=None)
