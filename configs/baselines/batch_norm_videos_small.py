# A control: no loss on the target, but its batches pass through BatchNorm.
_base_ = './source_only_videos_small.py'
objectives = dict(passing=dict(type='AdaBNObjective', branch='weak', exclusive=False))
