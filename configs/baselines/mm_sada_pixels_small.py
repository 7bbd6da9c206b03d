# MM-SADA for two CPU cores: a ResNet-18 for each stream, on small frames. Only RGB's is pretrained.
_base_ = './mm_sada_epic_d1_d2.py'

_stream = dict(
    _delete_=True,
    type='Recognizer2D',
    cls_head=dict(type='TSNHead', in_channels=512, average_clips='prob'),
)
_resnet = dict(type='ResNet', depth=18)
_inputs = dict(type='ActionDataPreprocessor', format_shape='NCHW')

model = dict(
    _stream,
    backbone=dict(_resnet, pretrained='timm/resnet18.tv_in1k', frozen_stages=2),
    data_preprocessor=dict(_inputs, mean=[123.675, 116.28, 103.53], std=[58.395, 57.12, 57.375]),
)
flow_model = dict(
    _stream,
    backbone=dict(_resnet, in_channels=2),
    data_preprocessor=dict(_inputs, mean=[127.5] * 2, std=[16.0] * 2),
)
data = dict(_delete_=True)
clip = dict(frames=1, size=64)
frame_store = dict(short_side=80)
flow_method = 'dis'
samples = dict(source=dict(global_batch_size=16), target=dict(global_batch_size=16))
optim_wrapper = dict(optimizer=dict(lr=2e-3))
train_cfg = dict(max_iters=40)
stages = dict(adapt=dict(train_cfg=dict(max_iters=40), optim_wrapper=dict(optimizer=dict(lr=2e-4))))
