# Table 3's first row, and Fig. 1(b)'s purities.
_base_ = '../i3d_h2u.py'
source_only = True
test_evaluator = [dict(type='VideoAccuracy'), dict(type='NeighbourPurity')]
