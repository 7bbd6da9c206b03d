import copy

from mmengine.config import Config
from support import CONFIGS, tiny_3d

from mmi2v.workflow.config.files import load_config


def stock_config(lists, work):
    """What a user of mmaction2 has before adding anything of ours."""
    config = load_config(CONFIGS / 'plain/_base_/runtime.py')
    pipeline = [
        dict(type='DecordInit'),
        dict(type='SampleFrames', clip_len=4),
        dict(type='DecordDecode'),
        dict(type='Resize', scale=(32, 32), keep_ratio=False),
        dict(type='FormatShape', input_format='NCTHW'),
        dict(type='PackActionInputs'),
    ]
    dataset = dict(type='VideoDataset', ann_file=str(lists / 'source.txt'), pipeline=pipeline)
    loader = dict(batch_size=4, sampler=dict(type='DefaultSampler'), dataset=dataset)
    model = tiny_3d()
    model['cls_head'].update(num_classes=4, average_clips='prob')
    settings = dict(
        model=model,
        train_dataloader=loader,
        train_cfg=dict(type='EpochBasedTrainLoop', max_epochs=2),
        optim_wrapper=dict(optimizer=dict(type='SGD', lr=0.1)),
        custom_hooks=[dict(type='EMAHook')],
        test_cfg=None,
        test_evaluator=None,
        model_wrapper_cfg=None,
        randomness=dict(seed=0),
        work_dir=str(work),
    )
    settings['val_dataloader'] = copy.deepcopy(loader)
    return Config(config.to_dict() | settings)
