# mmaction2's own model, with ImageNet weights from Hugging Face.
_base_ = 'mmaction::_base_/models/i3d_r50.py'
model = dict(backbone=dict(pretrained='timm/resnet50.tv_in1k'))
