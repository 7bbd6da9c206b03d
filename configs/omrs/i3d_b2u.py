# OMRS on BU101 to UCF101, with the paper's settings.
_base_ = ['../_base_/methods/omrs.py', '../_base_/models/inception_i3d.py', '../_base_/data/b2u.py']
train_cfg = dict(max_epochs=30)
optim_wrapper = dict(optimizer=dict(lr=0.001))  # the printed 0.1 over the 101 classes
stages = dict(
    frames=dict(train_cfg=dict(max_iters=40000), optim_wrapper=dict(optimizer=dict(lr=5e-3)))
)
