# JAN.
_base_ = './source_only_videos_small.py'
objectives = dict(jan=dict(type='JANObjective', target='weak'))
