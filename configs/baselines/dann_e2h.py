# DANN.
_base_ = './source_only_e2h.py'
stages = dict(frames=dict(objectives=dict(dann=dict(type='DANNObjective'))))
