# DIRP on Epic-Kitchens D2 to D1, with RGB and flow (Eq. 15).
_base_ = ['./i3d_epic_d2_d1.py', '../_base_/models/inception_i3d_flow.py']
objectives = dict(cross_modal=dict(type='CrossModalObjective', loss_weight=15.0))
