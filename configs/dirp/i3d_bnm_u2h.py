# Objectives mix freely: DIRP's, with OMRS's BNM on the weak view.
_base_ = './i3d_u2h.py'
objectives = dict(bnm=dict(type='BNMObjective', branch='weak', loss_weight=0.5))
