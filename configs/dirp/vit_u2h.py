# DIRP on UCF101 to HMDB51, with X-CLIP's ViT fine-tuned.
_base_ = ['../_base_/methods/dirp.py', '../_base_/models/xclip.py', '../_base_/data/u2h.py']
clip = dict(frames=8)
# X-CLIP was trained on frames that are far apart.
_base_.branches.source.pipeline[0].stride = 6
_base_.branches.weak.pipeline[0].stride = 6
_base_.branches.strong.pipeline[0].stride = 6
optim_wrapper = dict(
    optimizer=dict(_delete_=True, type='AdamW', lr=1e-3, weight_decay=1e-3),
    paramwise_cfg=dict(custom_keys=dict(backbone=dict(lr_mult=0.01))),
)
