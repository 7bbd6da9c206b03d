# MSTN, which is DANN with a semantic loss.
_base_ = './dann_u2h.py'
objectives = dict(mstn=dict(type='MSTNObjective', target='weak'))
