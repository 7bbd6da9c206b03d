# X-CLIP's ViT-B/32, pretrained on Kinetics. Its weights download by themselves.
model = dict(
    type='Recognizer3D',
    backbone=dict(type='XCLIP', pretrained='microsoft/xclip-base-patch32'),
    cls_head=dict(type='I3DHead', in_channels=512, dropout_ratio=0.5, average_clips='prob'),
    data_preprocessor=dict(
        type='ActionDataPreprocessor',
        mean=[123.675, 116.28, 103.53],
        std=[58.395, 57.12, 57.375],
        format_shape='NCTHW',
    ),
)
