# Fig. 5: the weight of POC. Run it with tools/sweep.py.
_base_ = './bnm_poc_e2h.py'
sweep = dict(key='stages.frames.objectives.poc.loss_weight', values=[0.05, 0.1, 0.15, 0.2])
