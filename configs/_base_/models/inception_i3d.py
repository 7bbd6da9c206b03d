# The papers' Inception-v1 I3D, pretrained on Kinetics. It takes inputs scaled to [-1, 1].
model = dict(
    type='Recognizer3D',
    backbone=dict(
        type='InceptionI3D', in_channels=3, pretrained='weights/rgb_imagenet.pt', pair_moments=True
    ),
    cls_head=dict(type='I3DHead', in_channels=1024, dropout_ratio=0.5, average_clips='prob'),
    data_preprocessor=dict(
        type='ActionDataPreprocessor', mean=[127.5] * 3, std=[127.5] * 3, format_shape='NCTHW'
    ),
)
