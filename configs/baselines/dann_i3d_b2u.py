# DANN+I3D, the first half of CycDA: DANN on frames labels the videos, and I3D learns those labels.
_base_ = ['../_base_/runtime.py', '../_base_/models/inception_i3d.py', '../_base_/data/b2u.py']

_centre = dict(type='CropClip', scale=0.875, centre=True)
_finish = [dict(type='FlipClip'), dict(type='RenderClip')]
_frame = [dict(type='SampleClip'), dict(type='CropClip', scale=(0.3, 1.0), aspect=1.33), *_finish]
_clip = [
    dict(type='SampleClip', mode='consecutive'),
    dict(type='CropClip', scale=(0.8, 1.0), aspect=1.25),
    *_finish,
]

clip = dict(frames=64, size=224)
test_pipeline = [dict(type='SampleClip', mode='uniform'), _centre, dict(type='RenderClip')]
train_cfg = dict(type='SemiSupervisedTrainLoop', max_epochs=20)
optim_wrapper = dict(
    type='OptimWrapper',
    optimizer=dict(type='SGD', lr=0.01, momentum=0.9, weight_decay=1e-7),
    paramwise_cfg=dict(custom_keys=dict(backbone=dict(lr_mult=0.1))),
)
auto_scale_lr = dict(enable=False, base_batch_size=24)

stages = dict(
    frames=dict(
        model=dict(
            type='Recognizer2D',
            backbone=dict(
                type='ResNet', depth=18, frozen_stages=3, pretrained='timm/resnet18.tv_in1k'
            ),
            cls_head=dict(type='OutlierHead', in_channels=512, bottleneck=128, outliers=False),
            data_preprocessor=dict(
                type='ActionDataPreprocessor',
                mean=[123.675, 116.28, 103.53],
                std=[58.395, 57.12, 57.375],
                format_shape='NCHW',
            ),
        ),
        clip=dict(frames=1),
        samples=dict(
            source=dict(domain='source', global_batch_size=32),
            target=dict(domain='target', global_batch_size=32),
        ),
        branches=dict(
            source=dict(samples='source', pipeline=_frame),
            target=dict(samples='target', pipeline=_frame),
        ),
        objectives=dict(
            source=dict(type='CrossEntropyObjective', branch='source'),
            dann=dict(type='DANNObjective', hidden=128),
        ),
        steps=dict(train=dict(type='Train'), label=dict(type='ThresholdFrames', share=0.8)),
        test_pipeline=[dict(type='SampleClip', mode='all'), _centre, dict(type='RenderClip')],
        train_cfg=dict(max_epochs=40),
        optim_wrapper=dict(optimizer=dict(lr=1e-3), paramwise_cfg=None),
        auto_scale_lr=dict(base_batch_size=32),
    ),
    video=dict(
        samples=dict(
            pseudo=dict(
                domain='target', labels_from='frames', keep='selected', global_batch_size=24
            )
        ),
        branches=dict(pseudo=dict(samples='pseudo', pipeline=_clip)),
        objectives=dict(pseudo=dict(type='CrossEntropyObjective', branch='pseudo')),
    ),
)
