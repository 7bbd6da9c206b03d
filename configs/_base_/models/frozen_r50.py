# A model for two CPU cores: a frozen ResNet-50, run once for each frame, under a small network.
model = dict(
    type='Recognizer3D',
    backbone=dict(type='FrozenFrames', pretrained='timm/resnet50.tv_in1k'),
    neck=dict(type='TemporalNeck', channels=256, temporal=True),
    cls_head=dict(type='I3DHead', in_channels=256, dropout_ratio=0.5, average_clips='prob'),
)
feature_cache = dict(
    steps=6,
    views=dict(
        plain=[dict(type='CropClip', scale=1.0, centre=True)],
        augmented=[
            dict(type='CropClip', scale=(0.6, 1.0), aspect=1.25),
            dict(type='RandAugmentClip'),
        ],
    ),
)
