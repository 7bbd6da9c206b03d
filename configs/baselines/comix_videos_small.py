# CoMix. Its backgrounds are medians of the cached features here, and not of the pixels.
_base_ = './source_only_videos_small.py'
model = dict(cls_head=dict(type='GraphHead', dropout_ratio=0.1, label_smooth_eps=0.1))
objectives = dict(comix=dict(type='CoMixObjective', target='weak'))
