# TA3N.
_base_ = './source_only_runs_u2h.py'
model = dict(cls_head=dict(type='RelationHead', segments=5))
objectives = dict(ta3n=dict(type='TA3NObjective', target='weak'))
optim_wrapper = dict(clip_grad=dict(max_norm=20.0))
