# MSTN, which is DANN with a semantic loss.
_base_ = './dann_e2h.py'
stages = dict(frames=dict(objectives=dict(mstn=dict(type='MSTNObjective'))))
