# The model and the validation that the three video configs share.
_base_ = ['mmaction::_base_/models/i3d_r50.py', './runtime.py']
model = dict(backbone=dict(pretrained='timm/resnet50.tv_in1k'), cls_head=dict(num_classes=12))

val_dataloader = dict(
    batch_size=4,
    num_workers=4,
    sampler=dict(type='DefaultSampler', shuffle=False),
    dataset=dict(
        type='VideoDataset',
        ann_file='data/plain/target_test.txt',
        test_mode=True,
        pipeline=[
            dict(type='OpenVideo', clip=dict(frames=32, size=224)),
            dict(type='SampleClip', mode='uniform'),
            dict(type='CropClip', scale=0.875, centre=True),
            dict(type='RenderClip'),
            dict(type='FormatShape', input_format='NCTHW'),
            dict(type='PackActionInputs'),
        ],
    ),
)
test_dataloader = val_dataloader
