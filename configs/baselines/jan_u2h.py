# JAN.
_base_ = './source_only_u2h.py'
objectives = dict(jan=dict(type='JANObjective', target='weak'))
