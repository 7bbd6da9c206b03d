# MCD.
_base_ = './source_only_u2h.py'
objectives = dict(mcd=dict(type='MCDObjective', target='weak'))
