# Table 2, SO+BNM+POC.
_base_ = '../i3d_s2u.py'
stages = dict(select=None, fixmatch=None)
