# Table 3: intra-domain positives alone.
_base_ = '../i3d_h2u.py'
objectives = dict(cross=None)
