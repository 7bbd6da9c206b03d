# Fig. 3: the weight of the intra-domain term. Run it with tools/sweep.py.
_base_ = '../i3d_h2u.py'
sweep = dict(key='objectives.intra.loss_weight', values=[5, 10, 15, 20])
