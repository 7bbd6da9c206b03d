# AdaBN.
_base_ = './source_only_u2h.py'
objectives = dict(adabn=dict(type='AdaBNObjective', branch='weak'))
