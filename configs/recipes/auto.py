# The default: minutes on a laptop, and safe for any mix of classes. docs/auto.md explains it.
_base_ = '../_base_/runtime.py'

_clip = [dict(type='SampleClip', mode='all'), dict(type='ReadFeatures', view='plain')]

model = dict(
    type='Recognizer3D',
    backbone=dict(type='FrozenFrames', pretrained='facebook/dinov2-small'),
    neck=dict(type='CueBlendNeck'),
    cls_head=dict(type='DirectionHead', average_clips='prob'),
)
clip = dict(size=224)
windows = dict(longer_than=12, seconds=2, step=1)
frame_store = None  # each frame is read once, for its features
feature_cache = dict(steps=4, views=dict(plain=[dict(type='CropClip', scale=1.0, centre=True)]))
test_pipeline = _clip

samples = dict(source=dict(domain='source', global_batch_size=64, balanced=True))
branches = dict(source=dict(samples='source', pipeline=_clip))
objectives = dict(source=dict(type='CrossEntropyObjective', branch='source'))
steps = dict(cues=dict(type='FitCues'), train=dict(type='Train'))
train_cfg = dict(type='SemiSupervisedTrainLoop', max_iters=300)
optim_wrapper = dict(type='OptimWrapper', optimizer=dict(type='Adam', lr=0.1, weight_decay=1e-3))
param_scheduler = dict(type='CosineAnnealingLR', by_epoch=False)
auto_scale_lr = dict(enable=False, base_batch_size=64)
val_cfg = None

stages = dict(
    source=dict(
        steps=dict(
            score=dict(type='ScoreTarget'),
            names=dict(type='ScoreNames'),
            refine=dict(type='RefineLabels'),
        ),
        name_model=dict(type='NameMatcher'),
    ),
    adapt=dict(
        samples=dict(pseudo=dict(domain='target', labels_from='source', global_batch_size=64)),
        branches=dict(pseudo=dict(samples='pseudo', pipeline=_clip)),
        objectives=dict(pseudo=dict(type='CrossEntropyObjective', branch='pseudo')),
        optim_wrapper=dict(optimizer=dict(weight_decay=2e-4)),
    ),
)
