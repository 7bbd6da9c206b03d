# Table 4: cross-domain positives through a predictor.
_base_ = './cross_u2h.py'
objectives = dict(cross=dict(predictor=True))
