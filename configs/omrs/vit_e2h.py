# OMRS on EADs to HMDB51, with X-CLIP's ViT fine-tuned in the video stages.
_base_ = ['../_base_/methods/omrs.py', '../_base_/models/xclip.py', '../_base_/data/e2h.py']
clip = dict(frames=8)
optim_wrapper = dict(
    optimizer=dict(_delete_=True, type='AdamW', lr=1e-5, weight_decay=1e-3),
    paramwise_cfg=dict(custom_keys=dict(cls_head=dict(lr_mult=100.0))),
)
