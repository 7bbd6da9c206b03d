# Fig. 3: the number of neighbours. Run it with tools/sweep.py.
_base_ = '../i3d_h2u.py'
sweep = dict(key='objectives.intra.neighbours', values=[1, 2, 5, 10, 20])
