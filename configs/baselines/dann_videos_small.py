# DANN.
_base_ = './source_only_videos_small.py'
objectives = dict(dann=dict(type='DANNObjective', target='weak'))
