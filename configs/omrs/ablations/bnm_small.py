# The small recipe's frame stage, with BNM alone.
_base_ = '../../recipes/omrs-small.py'
stages = dict(frames=dict(objectives=dict(poc=None)), select=None, fixmatch=None)
