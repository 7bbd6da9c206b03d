import numpy as np
import pytest
import torch

from mmi2v.engine.monitor import Monitor
from mmi2v.engine.optimizers.building import build_optimizer, build_schedulers
from mmi2v.engine.schedule import Schedule
from mmi2v.errors import TrainingError
from mmi2v.models import Objective


def rates(scheduler, steps, per_epoch=5):
    wrapper = build_optimizer(torch.nn.Linear(1, 1), dict(optimizer=dict(type='SGD', lr=2.0)))
    (built,), seen = build_schedulers(scheduler, wrapper, Schedule(steps, per_epoch)), []
    for _ in range(steps):
        seen.append(wrapper.get_lr()['lr'][0])
        wrapper.step()
        built.step()
    return seen


def test_inverse_decay_counts_steps_unless_asked_for_the_printed_form():
    steps = np.arange(2000)
    assert rates(dict(type='InverseDecayLR'), 2000) == pytest.approx(
        2 * (1 + 0.001 * steps) ** -0.75
    )
    printed = rates(dict(type='InverseDecayLR', by_progress=True), 2000)
    assert printed == pytest.approx(2 * (1 + 0.001 * steps / 2000) ** -0.75, rel=1e-9)


def test_steps_at_shares_and_stock_schedules_in_epochs_agree():
    wanted = pytest.approx([2] * 10 + [0.2] * 5 + [0.02] * 5)
    assert rates(dict(type='StepAtSharesLR'), 20) == wanted
    assert rates(dict(type='MultiStepLR', milestones=[2, 3]), 20) == wanted


def test_cosine_runs_to_the_end_of_training():
    wanted = pytest.approx(1 + np.cos(np.pi * np.arange(20) / 20))
    assert rates(dict(type='CosineAnnealingLR', by_epoch=False), 20) == wanted
    assert rates(dict(type='CosineAnnealingLR'), 20) == wanted


def watch(losses, skips_bad_steps):
    monitor = Monitor(dict(source=Objective(), bnm=Objective()))
    monitor.skips_bad_steps = skips_bad_steps
    for source, bnm in losses:
        monitor.add(dict(source=torch.tensor(source), bnm=torch.tensor(bnm)))
    monitor.flush(len(losses))
    return monitor.history


def test_the_first_objective_to_go_bad_is_named_and_a_scaler_gets_time():
    with pytest.raises(TrainingError, match="objective 'bnm' is not finite at step 2"):
        watch([(1.0, 1.0), (1.0, np.nan), (np.nan, np.nan)], False)
    assert watch([(1.0, np.inf), (3.0, 5.0)], True) == [dict(step=2, source=2, bnm=5)]
    with pytest.raises(TrainingError, match="'bnm'"):
        watch([(1.0, np.nan)] * 25, True)
