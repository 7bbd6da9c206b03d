# AdaBN.
_base_ = './source_only_videos_small.py'
objectives = dict(adabn=dict(type='AdaBNObjective', branch='weak'))
