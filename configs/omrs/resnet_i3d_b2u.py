# OMRS on BU101 to UCF101, with mmaction2's ResNet-50 I3D in the video stages.
_base_ = ['../_base_/methods/omrs.py', '../_base_/models/i3d_r50.py', '../_base_/data/b2u.py']
train_cfg = dict(max_epochs=30)
stages = dict(
    frames=dict(train_cfg=dict(max_iters=40000), optim_wrapper=dict(optimizer=dict(lr=5e-3)))
)
