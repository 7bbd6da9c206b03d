# AdaBN, on a BatchNorm layer that is added for it.
_base_ = './source_only_videos_small.py'
model = dict(neck=dict(batch_norm=True))
objectives = dict(adabn=dict(type='AdaBNObjective', branch='weak'))
