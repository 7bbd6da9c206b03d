# The small recipe without the covariance.
_base_ = '../../recipes/dirp-small.py'
objectives = dict(cross=dict(alpha=0.0))
