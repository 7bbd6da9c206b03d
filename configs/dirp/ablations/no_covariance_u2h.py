# Table 4: cross-domain positives without the covariance.
_base_ = './cross_u2h.py'
objectives = dict(cross=dict(alpha=0.0))
