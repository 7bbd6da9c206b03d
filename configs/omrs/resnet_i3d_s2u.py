# OMRS on Stanford40 to UCF101, with mmaction2's ResNet-50 I3D in the video stages.
_base_ = ['../_base_/methods/omrs.py', '../_base_/models/i3d_r50.py', '../_base_/data/s2u.py']
