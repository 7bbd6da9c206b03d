# The small recipe with intra-domain positives alone.
_base_ = '../../recipes/dirp-small.py'
objectives = dict(cross=None)
