# Table 4: cross-domain positives through a predictor.
_base_ = './cross_h2u.py'
objectives = dict(cross=dict(predictor=True))
