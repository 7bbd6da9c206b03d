# Table 3: intra-domain positives alone, with negatives.
_base_ = './negatives_h2u.py'
objectives = dict(cross=None)
