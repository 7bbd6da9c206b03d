# MM-SADA, with its own schedule: self-supervision first, and then the discriminators too.
_base_ = '../dirp/i3d_two_stream_epic_d1_d2.py'
_base_.branches.source.pipeline[0].stride = 2
_base_.branches.weak.pipeline[0].stride = 2
samples = dict(source=dict(global_batch_size=64), target=dict(global_batch_size=64))
objectives = dict(
    _delete_=True,
    source=dict(type='FusedCrossEntropyObjective', branch='source'),
    correspondence=dict(type='CorrespondenceObjective', target='weak', loss_weight=5.0),
)
train_cfg = dict(max_epochs=None, max_iters=3000, warm_start_epochs=0)
param_scheduler = None
auto_scale_lr = dict(base_batch_size=64)
stages = dict(
    pretrain=dict(),
    adapt=dict(
        start_from='pretrain',
        objectives=dict(
            source=dict(loss_weight=0.2),
            correspondence=dict(loss_weight=1.0),
            dann=dict(type='DANNObjective', target='weak', hidden=100, reversal=0.2),
        ),
        train_cfg=dict(max_iters=6000),
        optim_wrapper=dict(optimizer=dict(lr=1e-3)),
    ),
)
