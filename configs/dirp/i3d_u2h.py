# DIRP on UCF101 to HMDB51, with the paper's settings.
_base_ = ['../_base_/methods/dirp.py', '../_base_/models/inception_i3d.py', '../_base_/data/u2h.py']
