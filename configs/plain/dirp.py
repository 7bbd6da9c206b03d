# DIRP. The target list's labels are dropped as they are read, so they may all be 0.
_base_ = './_base_/videos.py'

model = dict(
    _delete_=True,
    type='DomainAdaptor',
    recognizer=_base_.model,
    objectives=dict(
        source=dict(type='CrossEntropyObjective', branch='source'),
        intra=dict(type='IntraDomainObjective', neighbours=5, loss_weight=15.0),
        cross=dict(type='CrossDomainObjective', alpha=0.25, normalize_covariance=True),
    ),
)

_open = dict(type='OpenVideo', clip=dict(frames=16, size=224), keep_frames=True)
_sample = dict(type='SampleClip', mode='consecutive')
_translate = dict(type='CropClip', scale=0.875)
_flip = dict(type='FlipClip')
_render = dict(type='RenderClip')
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
_videos = dict(type='VideoDataset', pipeline=[_open, _sample, _translate, _flip, _render])
train_dataloader = dict(
    batch_size=32,
    num_workers=8,
    sampler=dict(type='CrossDomainSampler', batch_sizes=dict(source=16, target=16)),
    collate_fn=dict(type='collate_branches'),
    dataset=dict(
        type='CrossDomainDataset',
        samples=dict(
            source=dict(_videos, ann_file='data/plain/source.txt'),
            target=dict(_videos, ann_file='data/plain/target.txt'),
        ),
        branches=dict(
            source=dict(samples='source'),
            weak=dict(samples='target'),
            strong=dict(samples='target', pipeline=[_open, _sample, _strong, _render]),
        ),
    ),
)
_base_.val_dataloader.dataset.pipeline[0].clip.frames = 16
_base_.test_dataloader.dataset.pipeline[0].clip.frames = 16

train_cfg = dict(
    type='SemiSupervisedTrainLoop', max_epochs=40, warm_start_epochs=3, val_interval=10
)
optim_wrapper = dict(optimizer=dict(type='SGD', lr=0.01, momentum=0.9, weight_decay=1e-7))
param_scheduler = dict(type='CosineAnnealingLR', by_epoch=False)
