# CoMix, with its own schedule: a warm start on the source, and then the adaptation.
_base_ = './source_only_runs_u2h.py'
model = dict(cls_head=dict(type='GraphHead', dropout_ratio=0.1, label_smooth_eps=0.1))
clip = dict(frames=16 * 8)
samples = dict(source=dict(global_batch_size=8), target=dict(global_batch_size=8))
train_cfg = dict(max_epochs=None, max_iters=4000, warm_start_epochs=0)
optim_wrapper = dict(paramwise_cfg=dict(custom_keys=dict(backbone=dict(lr_mult=0.1))))
auto_scale_lr = dict(base_batch_size=8)
stages = dict(
    source=dict(),
    adapt=dict(
        start_from='source',
        objectives=dict(comix=dict(type='CoMixObjective', target='weak')),
        train_cfg=dict(max_iters=10000),
    ),
)
