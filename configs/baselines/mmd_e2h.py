# MMD.
_base_ = './source_only_e2h.py'
stages = dict(frames=dict(objectives=dict(mmd=dict(type='MMDObjective'))))
