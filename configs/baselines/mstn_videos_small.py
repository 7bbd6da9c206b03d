# MSTN, which is DANN with a semantic loss.
_base_ = './dann_videos_small.py'
objectives = dict(mstn=dict(type='MSTNObjective', target='weak'))
