# DANN.
_base_ = './source_only_u2h.py'
objectives = dict(dann=dict(type='DANNObjective', target='weak'))
