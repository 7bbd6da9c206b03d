# The video stages' optimiser on a small fine-tuned network, with the source's labels. It is for
# comparing rates and losses on a CPU.
_base_ = ['../../_base_/methods/omrs.py', '../../_base_/models/tsn_r50.py']

model = dict(
    backbone=dict(depth=18, pretrained='timm/resnet18.tv_in1k'), cls_head=dict(in_channels=512)
)
clip = dict(frames=1, size=64)
frame_store = dict(short_side=80)
train_cfg = dict(max_epochs=6)
stages = dict(
    frames=None,
    select=None,
    fixmatch=None,
    train=dict(
        samples=dict(source=dict(domain='source', global_batch_size=16)),
        branches=dict(source=dict(_base_.stages.select.branches.pseudo, samples='source')),
        objectives=dict(source=dict(type='CrossEntropyObjective', branch='source')),
    ),
)
