"""Run by test_pretend_cuda.py, on one process and on two: every recipe, step and objective."""

import sys
from pathlib import Path

import pretend_cuda
import pytest
import torch

sys.path.insert(0, str(Path(__file__).parents[1]))
pretend_cuda.install()

from demanding_objective import AsksForEverything  # noqa: E402
from support import CONFIGS, stand_in, train  # noqa: E402

import mmi2v  # noqa: E402
from mmi2v.engine.processes import is_main  # noqa: E402

shapes, clips, out = map(Path, sys.argv[1:4])
launcher = sys.argv[4]

# The stand-in must object to what CUDA objects to.
on_gpu = torch.ones(2).to('cuda')
for mistake in (on_gpu.numpy, lambda: on_gpu + torch.ones(2), lambda: torch.ones(2)[on_gpu.long()]):
    with pytest.raises(pretend_cuda.DeviceError):
        mistake()

jobs = {f'recipes/{path.name}': {} for path in sorted(CONFIGS.glob('recipes/*.py'))}
jobs['recipes/auto.py'] = {'report': True}
jobs['recipes/omrs.py'] = {'report': True, 'val_cfg': dict(times=1)}
jobs['dirp/i3d_two_stream_u2h.py'] = {
    'objectives.more': dict(type=AsksForEverything),
    'optim_wrapper.type': 'AmpOptimWrapper',
    'optim_wrapper.dtype': 'bfloat16',
    'optim_wrapper.loss_scale': dict(enabled=False),
}
if launcher == 'none':  # objectives see the global batch, so ranks are nothing to them
    jobs['recipes/dirp.py'] = {'recompute': True}  # the stand-in's SyncBN can't run backward
    jobs |= {f'baselines/{path.name}': {} for path in sorted(CONFIGS.glob('baselines/*_small.py'))}
for name, options in jobs.items():
    print(name, flush=True)
    data = shapes if any(word in name for word in ('omrs', 'auto', 'images')) else clips
    work = out / name.replace('/', '-')
    train(stand_in(name, data, dict(options, launcher=launcher, num_workers=0), steps=3), work)
    if launcher == 'none' and name.startswith('recipes'):
        assert all(row.confidence for row in mmi2v.predict(work, data / 'target'))
        mmi2v.export(work)
if is_main():
    (out / 'done').write_text(str(len(jobs)))
