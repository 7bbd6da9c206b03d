# Table 3: cross-domain positives alone, with negatives.
_base_ = './negatives_h2u.py'
objectives = dict(intra=None)
