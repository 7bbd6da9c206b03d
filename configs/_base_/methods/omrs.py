# OMRS (Zhuo et al., AAAI 2025). The top level is what the two video stages share.
_base_ = '../runtime.py'

_crop = dict(type='CropClip', scale=(0.7, 1.0), aspect=1.2)
_translate = dict(type='CropClip', scale=0.875)
_centre = dict(type='CropClip', scale=0.875, centre=True)
_sample = dict(type='SampleClip', mode='random')
_flip = dict(type='FlipClip')
_render = dict(type='RenderClip')
_frame = [_sample, _crop, _flip, _render]
_weak = [_sample, _translate, _flip, _render]
_strong = [_sample, _translate, _flip, dict(type='RandAugmentClip'), _render]

clip = dict(frames=32, size=224)
test_pipeline = [dict(type='SampleClip', mode='uniform'), _centre, _render]
train_cfg = dict(type='SemiSupervisedTrainLoop', max_epochs=20)
optim_wrapper = dict(
    type='OptimWrapper',
    # The printed 0.05 suits a loss whose gradient is C times smaller. docs/methods.md says more.
    optimizer=dict(type='SGD', lr=0.005, momentum=0.9, weight_decay=1e-4),
    clip_grad=dict(type='value', clip_value=1.0),
)
param_scheduler = dict(type='StepAtSharesLR', shares=(0.5, 0.75), gamma=0.1)
auto_scale_lr = dict(enable=False, base_batch_size=16)

stages = dict(
    frames=dict(
        model=dict(
            type='Recognizer2D',
            backbone=dict(type='ResNet', depth=50, pretrained='timm/resnet50.tv_in1k'),
            cls_head=dict(type='OutlierHead', in_channels=2048, bottleneck=256),
            data_preprocessor=dict(
                type='ActionDataPreprocessor',
                mean=[123.675, 116.28, 103.53],
                std=[58.395, 57.12, 57.375],
                format_shape='NCHW',
            ),
        ),
        clip=dict(frames=1),
        samples=dict(
            source=dict(domain='source', global_batch_size=36),
            target=dict(domain='target', global_batch_size=36),
        ),
        branches=dict(
            source=dict(samples='source', pipeline=_frame),
            target=dict(samples='target', pipeline=_frame),
        ),
        objectives=dict(
            source=dict(type='CrossEntropyObjective', branch='source'),
            bnm=dict(type='BNMObjective', branch='target', loss_weight=0.5),
            poc=dict(type='POCObjective', branch='source', loss_weight=0.1),
        ),
        test_pipeline=[dict(type='SampleClip', mode='all'), _centre, _render],
        train_cfg=dict(type='SemiSupervisedTrainLoop', max_iters=10000),
        optim_wrapper=dict(
            optimizer=dict(type='SGD', lr=3e-3, momentum=0.9, weight_decay=3e-4, nesterov=True),
            paramwise_cfg=dict(custom_keys=dict(cls_head=dict(lr_mult=10.0))),
            clip_grad=None,
        ),
        param_scheduler=dict(type='InverseDecayLR', gamma=0.001, power=0.75),
        auto_scale_lr=dict(base_batch_size=36),
    ),
    select=dict(
        samples=dict(pseudo=dict(domain='target', labels_from='frames', global_batch_size=16)),
        branches=dict(pseudo=dict(samples='pseudo', pipeline=_weak)),
        objectives=dict(pseudo=dict(type='CrossEntropyObjective', branch='pseudo')),
        custom_hooks=[dict(type='LPCSelector', share=0.5, criterion='lpc', vector='features')],
    ),
    fixmatch=dict(
        samples=dict(
            selected=dict(
                domain='target', labels_from='select', keep='selected', global_batch_size=16
            ),
            rest=dict(domain='target', labels_from='select', keep='rest', global_batch_size=16),
        ),
        branches=dict(
            selected=dict(samples='selected', pipeline=_weak),
            weak=dict(samples='rest', pipeline=_weak),
            strong=dict(samples='rest', pipeline=_strong),
        ),
        objectives=dict(
            selected=dict(type='CrossEntropyObjective', branch='selected'),
            consistency=dict(type='FixMatchObjective', threshold=0.9, loss_weight=1.0),
        ),
        start_from=None,  # the pretrained weights: 'select' has fitted the wrong labels too
    ),
)
