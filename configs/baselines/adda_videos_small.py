# ADDA: a source model, and then a target encoder under that model's classifier.
_base_ = './source_only_videos_small.py'
stages = dict(
    source=dict(),
    adapt=dict(
        start_from='source',
        objectives=dict(source=None, adda=dict(type='ADDAObjective', target='weak')),
        train_cfg=dict(warm_start_epochs=0),
        optim_wrapper=dict(
            optimizer=dict(lr=1e-4, momentum=0.99),
            paramwise_cfg=dict(custom_keys=dict(cls_head=dict(lr_mult=0.0))),
        ),
    ),
)
