# MMD.
_base_ = './source_only_videos_small.py'
objectives = dict(mmd=dict(type='MMDObjective', target='weak'))
