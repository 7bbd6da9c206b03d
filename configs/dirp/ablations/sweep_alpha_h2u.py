# Fig. 3: the weight of the covariance. Run it with tools/sweep.py.
_base_ = '../i3d_h2u.py'
sweep = dict(key='objectives.cross.alpha', values=[0.1, 0.25, 0.5, 0.75])
