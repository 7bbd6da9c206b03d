# DIRP on HMDB51 to UCF101, with RGB and flow (Eq. 15).
_base_ = ['./i3d_h2u.py', '../_base_/models/inception_i3d_flow.py']
objectives = dict(cross_modal=dict(type='CrossModalObjective', loss_weight=15.0))
