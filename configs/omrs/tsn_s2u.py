# OMRS on Stanford40 to UCF101, with mmaction2's TSN in the video stages.
_base_ = ['../_base_/methods/omrs.py', '../_base_/models/tsn_r50.py', '../_base_/data/s2u.py']
clip = dict(frames=8)
