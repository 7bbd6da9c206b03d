# DIRP on Epic-Kitchens D1 to D3, with the paper's settings.
_base_ = [
    '../_base_/methods/dirp.py',
    '../_base_/models/inception_i3d.py',
    '../_base_/data/epic_d1_d3.py',
]
