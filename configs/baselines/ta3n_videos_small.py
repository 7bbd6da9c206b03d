# TA3N.
_base_ = './source_only_videos_small.py'
model = dict(cls_head=dict(type='RelationHead', segments=4))
objectives = dict(ta3n=dict(type='TA3NObjective', target='weak'))
