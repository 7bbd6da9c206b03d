# The upper bound: the target's training videos, with their labels, are the source.
_base_ = './source_only_u2h.py'
data = dict(source='data/u2h/target_supervised.csv')
