# OMRS for two CPU cores: its three stages and their losses, on a frozen X-CLIP.
_base_ = ['../_base_/methods/omrs.py', '../_base_/models/frozen_xclip.py']

_sample = dict(type='SampleClip', mode='random')
_weak = [_sample, dict(type='ReadFeatures', view='plain')]
_strong = [_sample, dict(type='ReadFeatures', view='augmented')]
_all = [dict(type='SampleClip', mode='all'), dict(type='ReadFeatures', view='plain')]

frame_store = None
clip = dict(frames=4, size=224)
test_pipeline = _all
optim_wrapper = dict(optimizer=dict(lr=0.01))
stages = dict(
    frames=dict(
        model=dict(
            _delete_=True,
            type='Recognizer3D',
            backbone=_base_.model.backbone,
            neck=dict(type='TemporalNeck', channels=256, temporal=False),  # the bottleneck
            cls_head=dict(type='OutlierHead', in_channels=256, bottleneck=None),
        ),
        branches=dict(source=dict(pipeline=_weak), target=dict(pipeline=_weak)),
        objectives=dict(bnm=dict(loss_weight=2.0)),  # only a linear map is left to move
        test_pipeline=_all,
        train_cfg=dict(max_iters=300),
        optim_wrapper=dict(optimizer=dict(lr=0.01), paramwise_cfg=None),
    ),
    select=dict(branches=dict(pseudo=dict(pipeline=_weak))),
    fixmatch=dict(
        branches=dict(
            selected=dict(pipeline=_weak), weak=dict(pipeline=_weak), strong=dict(pipeline=_strong)
        )
    ),
)
