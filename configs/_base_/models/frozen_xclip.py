# A model for two CPU cores: X-CLIP, frozen and run once for each video, under a small network.
model = dict(
    type='Recognizer3D',
    backbone=dict(type='FrozenFrames', pretrained='microsoft/xclip-base-patch32'),
    neck=dict(type='TemporalNeck', channels=256, temporal=True, batch_norm=True),
    cls_head=dict(type='I3DHead', in_channels=256, dropout_ratio=0.5, average_clips='prob'),
)
feature_cache = dict(
    steps=8,
    views=dict(
        plain=[dict(type='FrameAction'), dict(type='RestoreLevels')],
        augmented=[
            dict(type='CropClip', scale=(0.6, 1.0), aspect=1.25),
            dict(type='RestoreLevels'),
            dict(type='RandAugmentClip'),
        ],
    ),
)
