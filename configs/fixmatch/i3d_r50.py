# Plain semi-supervised action recognition: FixMatch on some labelled videos and many unlabelled.
_base_ = ['../_base_/runtime.py', '../_base_/models/i3d_r50.py']

_view = [
    dict(type='SampleClip', mode='consecutive', stride=4),
    dict(type='CropClip', scale=0.875),
    dict(type='FlipClip'),
]
_render = dict(type='RenderClip')

data = dict(
    source='data/fixmatch/labelled.txt',
    target='data/fixmatch/unlabelled.txt',
    hint='Point data.source at the labelled videos, and data.target at the unlabelled ones.',
)
clip = dict(frames=16, size=224)
samples = dict(
    labelled=dict(domain='source', global_batch_size=16),
    unlabelled=dict(domain='target', global_batch_size=48),
)
branches = dict(
    source=dict(samples='labelled', pipeline=[*_view, _render]),
    weak=dict(samples='unlabelled', pipeline=[*_view, _render]),
    strong=dict(samples='unlabelled', pipeline=[*_view, dict(type='RandAugmentClip'), _render]),
)
objectives = dict(
    source=dict(type='CrossEntropyObjective', branch='source'),
    consistency=dict(type='FixMatchObjective', threshold=0.9, loss_weight=1.0),
)
test_pipeline = [
    dict(type='SampleClip', mode='uniform'),
    dict(type='CropClip', scale=0.875, centre=True),
    _render,
]
train_cfg = dict(type='SemiSupervisedTrainLoop', max_epochs=100)
optim_wrapper = dict(
    type='OptimWrapper',
    optimizer=dict(type='SGD', lr=0.01, momentum=0.9, weight_decay=1e-4, nesterov=True),
)
param_scheduler = dict(type='CosineAnnealingLR', by_epoch=False)
auto_scale_lr = dict(enable=False, base_batch_size=16)
