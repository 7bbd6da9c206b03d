# MCD.
_base_ = './source_only_videos_small.py'
objectives = dict(mcd=dict(type='MCDObjective', target='weak'))
