# DIRP (Liu et al., ICLR 2023).
_base_ = '../runtime.py'

_sample = dict(type='SampleClip', mode='consecutive')
_translate = dict(type='CropClip', scale=0.875)
_flip = dict(type='FlipClip')
_render = dict(type='RenderClip')
_weak = [_sample, _translate, _flip, _render]
_strong = dict(
    type='OneOfViews',
    views=dict(
        spatial=[
            dict(type='CropClip', scale=(0.5, 1.0), aspect=1.33),
            _flip,
            dict(type='JitterClipColour'),
        ],
        speed=[dict(type='SpeedUpClip', factor=2), _translate],
        shuffle=[dict(type='ShuffleClip', share=1 / 3), _translate],
    ),
)

clip = dict(frames=16, size=224)
samples = dict(
    source=dict(domain='source', global_batch_size=16),
    target=dict(domain='target', global_batch_size=16),
)
branches = dict(
    source=dict(samples='source', pipeline=_weak),
    weak=dict(samples='target', pipeline=_weak),
    strong=dict(samples='target', pipeline=[_sample, _strong, _render]),
)
objectives = dict(
    source=dict(type='CrossEntropyObjective', branch='source'),
    intra=dict(type='IntraDomainObjective', neighbours=5, loss_weight=15.0),
    cross=dict(type='CrossDomainObjective', alpha=0.25, normalize_covariance=True, loss_weight=1.0),
)
test_pipeline = [
    dict(type='SampleClip', mode='uniform'),
    dict(type='CropClip', scale=0.875, centre=True),
    _render,
]
train_cfg = dict(type='SemiSupervisedTrainLoop', max_epochs=40, warm_start_epochs=3)
optim_wrapper = dict(
    type='OptimWrapper', optimizer=dict(type='SGD', lr=0.01, momentum=0.9, weight_decay=1e-7)
)
param_scheduler = dict(type='CosineAnnealingLR', by_epoch=False)
auto_scale_lr = dict(enable=False, base_batch_size=16)
