# The small recipe, whose last stage trains on the selected videos alone.
_base_ = '../../recipes/omrs-small.py'
stages = dict(fixmatch=dict(objectives=dict(consistency=None)))
