# OMRS on Stanford40 to UCF101, with the paper's settings.
_base_ = ['../_base_/methods/omrs.py', '../_base_/models/inception_i3d.py', '../_base_/data/s2u.py']
