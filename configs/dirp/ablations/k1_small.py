# The small recipe with k = 1, so that a clip's only positive is itself.
_base_ = '../../recipes/dirp-small.py'
objectives = dict(intra=dict(neighbours=1))
