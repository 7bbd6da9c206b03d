# DIRP on Epic-Kitchens D2 to D1, with the paper's settings.
_base_ = [
    '../_base_/methods/dirp.py',
    '../_base_/models/inception_i3d.py',
    '../_base_/data/epic_d2_d1.py',
]
