# The frame model's rate as the paper prints it, which decays by 0.07% in all.
_base_ = './bnm_poc_e2h.py'
stages = dict(frames=dict(param_scheduler=dict(by_progress=True)))
