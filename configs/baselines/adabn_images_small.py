# AdaBN, on a BatchNorm layer that is added for it.
_base_ = './source_only_images_small.py'
stages = dict(
    frames=dict(
        model=dict(neck=dict(batch_norm=True)), objectives=dict(adabn=dict(type='AdaBNObjective'))
    )
)
