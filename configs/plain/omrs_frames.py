# OMRS's frame stage. Testing it on the target writes the pseudo-labels for omrs_select.py.
_base_ = ['mmaction::_base_/models/tsn_r50.py', './_base_/runtime.py']

model = dict(
    _delete_=True,
    type='DomainAdaptor',
    recognizer=dict(
        type='Recognizer2D',
        backbone=dict(_base_.model.backbone, pretrained='timm/resnet50.tv_in1k'),
        cls_head=dict(type='OutlierHead', num_classes=12, in_channels=2048, bottleneck=256),
        data_preprocessor=_base_.model.data_preprocessor,
    ),
    objectives=dict(
        source=dict(type='CrossEntropyObjective', branch='source'),
        bnm=dict(type='BNMObjective', branch='target', loss_weight=0.5),
        poc=dict(type='POCObjective', branch='source', loss_weight=0.1),
    ),
)

_frame = [
    dict(type='OpenVideo', clip=dict(frames=1, size=224), keep_frames=True),
    dict(type='SampleClip', mode='random'),
    dict(type='CropClip', scale=(0.7, 1.0), aspect=1.2),
    dict(type='FlipClip'),
    dict(type='RenderClip'),
]
train_dataloader = dict(
    batch_size=72,
    num_workers=8,
    sampler=dict(type='CrossDomainSampler', batch_sizes=dict(source=36, target=36)),
    collate_fn=dict(type='collate_branches'),
    dataset=dict(
        type='CrossDomainDataset',
        samples=dict(
            source=dict(type='FileDataset', data='data/plain/photos', pipeline=_frame),
            target=dict(type='VideoDataset', ann_file='data/plain/target.txt', pipeline=_frame),
        ),
    ),
)

_all_frames = [
    dict(type='OpenVideo', clip=dict(size=224)),
    dict(type='SampleClip', mode='all'),
    dict(type='CropClip', scale=0.875, centre=True),
    dict(type='RenderClip'),
    dict(type='FormatShape', input_format='NCHW'),
    dict(type='PackActionInputs', meta_keys=['filename']),
]
_videos = dict(batch_size=1, num_workers=4, sampler=dict(type='DefaultSampler', shuffle=False))
_dataset = dict(type='VideoDataset', test_mode=True, pipeline=_all_frames)
val_dataloader = dict(_videos, dataset=dict(_dataset, ann_file='data/plain/target_test.txt'))
test_dataloader = dict(_videos, dataset=dict(_dataset, ann_file='data/plain/target.txt'))
test_evaluator = dict(type='DumpPseudoLabels', out_file_path='work_dirs/plain/pseudo_labels.txt')

train_cfg = dict(type='SemiSupervisedTrainLoop', max_iters=10000, val_interval=2500)
optim_wrapper = dict(
    optimizer=dict(type='SGD', lr=3e-3, momentum=0.9, weight_decay=3e-4, nesterov=True),
    paramwise_cfg=dict(custom_keys=dict(cls_head=dict(lr_mult=10.0))),
)
param_scheduler = dict(type='InverseDecayLR', gamma=0.001, power=0.75)
default_hooks = dict(checkpoint=dict(by_epoch=False, interval=500))
log_processor = dict(by_epoch=False)
