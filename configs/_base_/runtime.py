custom_imports = dict(imports=['mmi2v'], allow_failed_imports=False)
runner_type = 'StagedRunner'
default_scope = 'mmaction'

default_hooks = dict(
    logger=dict(type='ProgressHook', seconds=15),
    checkpoint=dict(type='ResumePointHook', minutes=5),
    visualization=dict(enable=False),  # test.py's --show fills this in
)
val_cfg = dict(times=3)
test_evaluator = dict(type='VideoAccuracy')
frame_store = dict(short_side=256, quality=90)
precision = 'auto'
