# OMRS's selection: train on all pseudo-labels, and write selected.txt and rest.txt for fixmatch.py.
_base_ = './_base_/videos.py'

model = dict(
    _delete_=True,
    type='DomainAdaptor',
    recognizer=_base_.model,
    objectives=dict(pseudo=dict(type='CrossEntropyObjective', branch='pseudo')),
)
custom_hooks = [dict(type='LPCSelector', branch='pseudo', share=0.5)]

_pseudo_labelled = dict(
    type='VideoDataset',
    ann_file='work_dirs/plain/pseudo_labels.txt',
    pipeline=[
        dict(type='OpenVideo', clip=dict(frames=32, size=224), keep_frames=True),
        dict(type='SampleClip', mode='random'),
        dict(type='CropClip', scale=0.875),
        dict(type='FlipClip'),
        dict(type='RenderClip'),
    ],
)
train_dataloader = dict(
    batch_size=16,
    num_workers=8,
    sampler=dict(type='CrossDomainSampler', batch_sizes=dict(pseudo=16)),
    collate_fn=dict(type='collate_branches'),
    dataset=dict(
        type='CrossDomainDataset', samples=dict(pseudo=_pseudo_labelled), labelled=['pseudo']
    ),
)

work_dir = 'work_dirs/plain/select'
train_cfg = dict(type='EpochBasedTrainLoop', max_epochs=20, val_interval=5)
optim_wrapper = dict(
    optimizer=dict(type='SGD', lr=0.005, momentum=0.9, weight_decay=1e-4),
    clip_grad=dict(type='value', clip_value=1.0),
)
param_scheduler = dict(type='StepAtSharesLR', shares=(0.5, 0.75), gamma=0.1)
