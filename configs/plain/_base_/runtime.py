_base_ = 'mmaction::_base_/default_runtime.py'

custom_imports = dict(imports=['mmi2v'], allow_failed_imports=False)
model_wrapper_cfg = dict(type='mmaction.AnyDeviceDataParallel')
# The validation videos are the target's, so choosing a checkpoint by them would leak their labels.
default_hooks = dict(checkpoint=dict(save_best=None, max_keep_ckpts=3))
val_cfg = dict(type='ValLoop')
test_cfg = dict(type='TestLoop')
val_evaluator = dict(type='VideoAccuracy')
test_evaluator = dict(type='VideoAccuracy')
