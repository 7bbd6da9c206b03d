# SHOT: a source model, which then adapts under its own fixed classifier, with no source at hand.
_base_ = './source_only_u2h.py'
model = dict(
    neck=dict(type='BottleneckNeck', in_channels=1024, channels=256),
    cls_head=dict(
        _delete_=True,
        type='WeightNormHead',
        in_channels=256,
        label_smooth_eps=0.1,
        average_clips='prob',
    ),
)
optim_wrapper = dict(
    optimizer=dict(weight_decay=1e-3, nesterov=True),
    paramwise_cfg=dict(custom_keys=dict(backbone=dict(lr_mult=0.1))),
)
param_scheduler = dict(_delete_=True, type='InverseDecayLR', gamma=10, by_progress=True)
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
