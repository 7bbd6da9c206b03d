# DIRP on UCF101 to HMDB51, with mmaction2's TSN.
_base_ = ['../_base_/methods/dirp.py', '../_base_/models/tsn_r50.py', '../_base_/data/u2h.py']
clip = dict(frames=8)
