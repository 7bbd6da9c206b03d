# DIRP on HMDB51 to UCF101, with the paper's settings.
_base_ = ['../_base_/methods/dirp.py', '../_base_/models/inception_i3d.py', '../_base_/data/h2u.py']
