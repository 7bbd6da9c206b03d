# The small recipe with cross-domain positives alone.
_base_ = '../../recipes/dirp-small.py'
objectives = dict(intra=None)
