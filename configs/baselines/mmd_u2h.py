# MMD.
_base_ = './source_only_u2h.py'
objectives = dict(mmd=dict(type='MMDObjective', target='weak'))
