# OMRS on `make demo`'s drawn shapes: tiny networks from scratch, so nothing is downloaded.
_base_ = './_base_/methods/omrs.py'

model = dict(
    type='Recognizer3D',
    backbone=dict(
        type='ResNet3d',
        depth=18,
        base_channels=16,
        num_stages=2,
        out_indices=(1,),
        conv1_kernel=(1, 7, 7),
        spatial_strides=(1, 2),
        temporal_strides=(1, 1),
        dilations=(1, 1),
        inflate=(0, 1),
        non_local=(0, 0),
        with_pool2=False,
        zero_init_residual=False,
    ),
    cls_head=dict(type='I3DHead', in_channels=32, dropout_ratio=0.0, average_clips='prob'),
    data_preprocessor=dict(
        type='ActionDataPreprocessor', mean=[127.5] * 3, std=[64.0] * 3, format_shape='NCTHW'
    ),
)
clip = dict(frames=4, size=40)
train_cfg = dict(max_epochs=30)
optim_wrapper = dict(optimizer=dict(lr=0.05))
stages = dict(
    frames=dict(
        model=dict(
            backbone=dict(
                depth=18,
                num_stages=1,
                strides=(1,),
                dilations=(1,),
                out_indices=(0,),
                pretrained=None,
            ),
            cls_head=dict(in_channels=64, bottleneck=32),
        ),
        samples=dict(source=dict(global_batch_size=24), target=dict(global_batch_size=24)),
        train_cfg=dict(max_iters=250),
        optim_wrapper=dict(
            optimizer=dict(lr=0.02),
            paramwise_cfg=dict(custom_keys=dict(cls_head=dict(lr_mult=1.0))),
        ),
    )
)
