# Tables 3 and 4: cross-domain positives alone.
_base_ = '../i3d_u2h.py'
objectives = dict(intra=None)
