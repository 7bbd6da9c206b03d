# Table 4: cross-domain positives without the covariance.
_base_ = './cross_h2u.py'
objectives = dict(cross=dict(alpha=0.0))
