# DIRP on HMDB51 to UCF101, with mmaction2's ResNet-50 I3D.
_base_ = ['../_base_/methods/dirp.py', '../_base_/models/i3d_r50.py', '../_base_/data/h2u.py']
