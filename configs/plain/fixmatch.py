# FixMatch on a list of labelled videos and one of unlabelled ones: here, omrs_select.py's two.
_base_ = './_base_/videos.py'

model = dict(
    _delete_=True,
    type='DomainAdaptor',
    recognizer=_base_.model,
    objectives=dict(
        selected=dict(type='CrossEntropyObjective', branch='selected'),
        consistency=dict(type='FixMatchObjective', threshold=0.9, loss_weight=1.0),
    ),
)

_view = [
    dict(type='OpenVideo', clip=dict(frames=32, size=224), keep_frames=True),
    dict(type='SampleClip', mode='random'),
    dict(type='CropClip', scale=0.875),
    dict(type='FlipClip'),
]
_render = dict(type='RenderClip')
_videos = dict(type='VideoDataset', pipeline=[*_view, _render])
train_dataloader = dict(
    batch_size=32,
    num_workers=8,
    sampler=dict(type='CrossDomainSampler', batch_sizes=dict(selected=16, rest=16)),
    collate_fn=dict(type='collate_branches'),
    dataset=dict(
        type='CrossDomainDataset',
        samples=dict(
            selected=dict(_videos, ann_file='work_dirs/plain/select/selected.txt'),
            rest=dict(_videos, ann_file='work_dirs/plain/select/rest.txt'),
        ),
        labelled=['selected'],
        branches=dict(
            selected=dict(samples='selected'),
            weak=dict(samples='rest'),
            strong=dict(samples='rest', pipeline=[*_view, dict(type='RandAugmentClip'), _render]),
        ),
    ),
)

# An epoch here is a pass over half of the target, so 40 are as many steps as the selection takes.
train_cfg = dict(type='SemiSupervisedTrainLoop', max_epochs=40, val_interval=10)
optim_wrapper = dict(
    optimizer=dict(type='SGD', lr=0.005, momentum=0.9, weight_decay=1e-4),
    clip_grad=dict(type='value', clip_value=1.0),
)
param_scheduler = dict(type='StepAtSharesLR', shares=(0.5, 0.75), gamma=0.1)
