# SHOT: a source model, which then adapts under its own fixed classifier, with no source at hand.
_base_ = './source_only_videos_small.py'
model = dict(
    cls_head=dict(_delete_=True, type='WeightNormHead', label_smooth_eps=0.1, average_clips='prob')
)
stages = dict(
    source=dict(),
    adapt=dict(
        start_from='source',
        samples=dict(source=None),
        branches=dict(source=None),
        objectives=dict(source=None, shot=dict(type='SHOTObjective', branch='weak')),
        train_cfg=dict(max_epochs=15, warm_start_epochs=0),
        optim_wrapper=dict(paramwise_cfg=dict(custom_keys=dict(cls_head=dict(lr_mult=0.0)))),
    ),
)
