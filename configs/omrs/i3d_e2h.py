# OMRS on EADs to HMDB51, with the paper's settings.
_base_ = ['../_base_/methods/omrs.py', '../_base_/models/inception_i3d.py', '../_base_/data/e2h.py']
