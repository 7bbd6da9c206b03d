# OMRS on EADs to HMDB51, with mmaction2's TSN in the video stages.
_base_ = ['../_base_/methods/omrs.py', '../_base_/models/tsn_r50.py', '../_base_/data/e2h.py']
clip = dict(frames=8)
