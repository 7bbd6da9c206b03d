# Table 3: intra-domain positives alone, with negatives.
_base_ = './negatives_u2h.py'
objectives = dict(cross=None)
