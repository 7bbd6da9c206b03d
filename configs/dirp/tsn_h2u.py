# DIRP on HMDB51 to UCF101, with mmaction2's TSN.
_base_ = ['../_base_/methods/dirp.py', '../_base_/models/tsn_r50.py', '../_base_/data/h2u.py']
clip = dict(frames=8)
