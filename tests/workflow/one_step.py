"""Run by test_process_count.py on one process and on two: records two steps of every objective."""

import sys
from pathlib import Path

import torch
from mmengine.hooks import Hook

sys.path.insert(0, str(Path(__file__).parents[1]))

from demanding_objective import AsksForEverything
from support import stand_in, train

from mmi2v.distributed import rank_and_world
from mmi2v.engine import LPCSelector

data, out, launcher = Path(sys.argv[1]), Path(sys.argv[2]), sys.argv[-1]
records = {}


class Record(Hook):
    priority = 'LOWEST'

    def before_train(self, runner):
        zero_grad = runner.optim_wrapper.zero_grad

        def keep_gradients():
            named = runner.adaptor.named_parameters()
            self.gradients = {f'grad {k}': v.grad.clone() for k, v in named if v.grad is not None}
            zero_grad()

        runner.optim_wrapper.zero_grad = keep_gradients

    def after_train_iter(self, runner, batch_idx, data_batch=None, outputs=None):
        state = {
            **runner.adaptor.memory.banks.state_dict(),
            **dict(runner.adaptor.objectives.named_buffers()),
        }
        for hook in (hook for hook in runner.hooks if isinstance(hook, LPCSelector)):
            state |= {'lpc': hook.tally, 'memory': hook.memory.features}
        for key, value in {**outputs, **self.gradients, **state}.items():
            records[
                f'{runner.stage.folder.path.parent.name} {runner.stage.name} {runner.iter} {key}'
            ] = value.clone()


common = {
    'launcher': launcher,
    'model.backbone.norm_eval': True,
    'model.cls_head.dropout_ratio': 0.0,
    'model.cls_head.init_std': 0.1,
    'default_hooks.record': dict(type=Record),
}
omrs = {
    'stages.frames.model.backbone.norm_eval': True,
    'stages.fixmatch.objectives.consistency.threshold': 0.0,
}
baselines = {
    f'objectives.{name}': dict(type=f'{name}Objective', target='weak')
    for name in ('DANN', 'MMD', 'MCD', 'MSTN', 'JAN', 'CoMix', 'Correspondence')
}
others = {
    'flow_model.backbone.norm_eval': True,
    'objectives.sampled': dict(type='CrossDomainObjective', positives=2),
    'objectives.intra_negatives': dict(
        type='IntraDomainObjective', negatives=True, neighbours=1, loss_weight=1
    ),
    'objectives.cross_negatives': dict(type='CrossDomainObjective', negatives=True),
    'objectives.everything': dict(type=AsksForEverything, loss_weight=0.5),
    'objectives.intra.loss_weight': 1,
    'objectives.cross_modal.loss_weight': 1,
}
# A batch of 5 gives the two ranks unequal shares.
train(stand_in('omrs/i3d_e2h.py', data, common | omrs, steps=3, batch=5), out / 'omrs')
train(
    stand_in('dirp/i3d_two_stream_u2h.py', data, common | baselines | others, steps=4, batch=5),
    out / 'dirp',
)
torch.save(records, out / f'rank{rank_and_world()[0]}.pth')
