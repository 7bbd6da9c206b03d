# The upper bound: the target's training videos, with their labels, are the source.
_base_ = ['../_base_/methods/dirp.py', '../_base_/models/inception_i3d.py', '../_base_/data/e2h.py']
data = dict(source='data/e2h/target_supervised.csv')
source_only = True
