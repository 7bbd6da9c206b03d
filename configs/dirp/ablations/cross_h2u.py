# Tables 3 and 4: cross-domain positives alone.
_base_ = '../i3d_h2u.py'
objectives = dict(intra=None)
