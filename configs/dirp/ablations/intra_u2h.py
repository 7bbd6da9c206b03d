# Table 3: intra-domain positives alone.
_base_ = '../i3d_u2h.py'
objectives = dict(cross=None)
