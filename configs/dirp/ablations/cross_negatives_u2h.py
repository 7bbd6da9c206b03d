# Table 3: cross-domain positives alone, with negatives.
_base_ = './negatives_u2h.py'
objectives = dict(intra=None)
