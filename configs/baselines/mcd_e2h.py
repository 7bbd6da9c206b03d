# MCD.
_base_ = './source_only_e2h.py'
stages = dict(frames=dict(objectives=dict(mcd=dict(type='MCDObjective'))))
