import math
from collections.abc import Iterable
from typing import Any

import torch
from mmaction.registry import LOOPS
from mmengine.optim import OptimWrapper
from mmengine.runner import BaseLoop
from torch.utils.data import DataLoader

from ...batch import Batch
from ...datasets.batches import BatchDataset, Schedule
from ...datasets.sampler import CrossDomainSampler
from ...distributed import rank_and_world
from ...errors import InputError
from ...seeds import derive_seed, seed_torch
from ..inference import VideoDataset
from ..processes import broadcast_buffers
from .monitor import Monitor

_RECORDS = 50
_MOST_STEPS_PER_RECORD = 20


def plan_schedule(
    per_epoch: int,
    max_epochs: float | None = None,
    max_iters: int | None = None,
    warm_start_epochs: float = 0,
) -> Schedule:
    if (max_epochs is None) == (max_iters is None):
        raise InputError('train_cfg needs one of max_epochs and max_iters. Set the other to None.')
    steps = math.ceil(max_epochs * per_epoch) if max_epochs is not None else max_iters
    if not isinstance(steps, int) or steps < 1:
        raise InputError(f'train_cfg must give a whole number of steps above 0, not {steps}.')
    return Schedule(steps, per_epoch, math.ceil(warm_start_epochs * per_epoch))


@LOOPS.register_module()
class SemiSupervisedTrainLoop(BaseLoop):
    """The one loop of every stage: each step trains on a quota from every set of samples.

    An epoch is as many steps as the slowest set takes to draw the size of its domain.

    Args:
        max_epochs, max_iters: The length of training. Give one.
        warm_start_epochs: Epochs at the start in which only the source is read. When they end,
            one pass over the target fills the banks.
    """

    def __init__(
        self,
        runner: Any,
        max_epochs: float | None = None,
        max_iters: int | None = None,
        warm_start_epochs: float = 0,
    ) -> None:
        super().__init__(runner, dataloader=None)
        per_epoch = runner.stage.steps_per_epoch
        self.schedule = plan_schedule(per_epoch, max_epochs, max_iters, warm_start_epochs)
        self.max_iters, self.max_epochs = (
            self.schedule.steps,
            math.ceil(self.schedule.steps / per_epoch),
        )
        waiting = runner.adaptor.objectives.keys() - runner.adaptor.active_objectives(True).keys()
        if waiting and self.schedule.warm_start >= self.max_iters:
            raise InputError(
                f'The warm start takes all {self.max_iters} steps, so {min(waiting)!r} would never '
                'run. Train for longer, or lower train_cfg.warm_start_epochs.'
            )
        self.iter = 0
        self.monitor = Monitor(runner.adaptor.objectives, runner.stage.scales_gradients)
        self._steps_per_record = min(self.max_iters // _RECORDS + 1, _MOST_STEPS_PER_RECORD)

    @property
    def epoch(self) -> int:
        return self.iter // self.schedule.per_epoch

    def run(self) -> None:
        runner, per_epoch = self.runner, self.schedule.per_epoch
        runner.call_hook('before_train')
        runner.model.train()
        for batch in self.batches():
            if self.iter % per_epoch == 0:
                runner.call_hook('before_train_epoch')
            if self.iter == self.schedule.warm_start:
                self.fill_banks()
            self.run_iter(batch)
            if self.iter % per_epoch == 0 or self.iter == self.max_iters:
                runner.call_hook('after_train_epoch')
        runner.call_hook('after_train')

    def batches(self) -> Iterable[Batch]:
        stage, adaptor = self.runner.stage, self.runner.adaptor
        branches = {name: stage.branches[name] for name in adaptor.needed_branches(False)}
        samples = stage.training_samples(branches)
        sizes = {name: len(samples[name]) for name in samples}
        settings = {name: stage.settings.samples[name] for name in samples}
        quotas = {name: one.global_batch_size for name, one in settings.items()}
        balance_by = {name: samples[name].labels for name, one in settings.items() if one.balanced}
        return DataLoader(
            BatchDataset(
                samples, branches, adaptor.needed_branches(True), self.schedule, stage.seed
            ),
            batch_size=None,
            sampler=CrossDomainSampler(
                sizes, quotas, self.max_iters, stage.seed, self.iter, balance_by=balance_by
            ),
            collate_fn=_unchanged,
            num_workers=stage.workers,
            pin_memory=stage.workers > 0 and torch.cuda.is_available(),
        )

    def run_iter(self, batch: Batch) -> None:
        runner, optimizer, step = self.runner, self.runner.optim_wrapper, self.iter + 1
        runner.call_hook('before_train_iter', batch_idx=self.iter, data_batch=batch)
        seed_torch(derive_seed(batch.seed, rank_and_world()[0]))
        # The base class's context: the adaptor itself decides what runs under autocast.
        with OptimWrapper.optim_context(optimizer, runner.model):
            loss, logged = runner.model(batch)
        optimizer.update_params(loss)
        self.monitor.add({'loss': loss.detach(), **logged})
        if step % self._steps_per_record == 0 or step in (1, self.max_iters):
            self.monitor.flush(step, lr=float(optimizer.get_lr()['lr'][-1]))
        for scheduler in runner.param_schedulers:
            scheduler.step()
        runner.validate_if_due(step)
        runner.call_hook('after_train_iter', batch_idx=self.iter, data_batch=batch, outputs=logged)
        self.iter = step

    def fill_banks(self) -> None:
        stage, adaptor = self.runner.stage, self.runner.adaptor
        for name in adaptor.banks['rgb']:
            broadcast_buffers(adaptor.recognizer)
            plan = stage.branches[name]
            samples = stage.training_samples({name: plan})[plan.samples]
            videos = VideoDataset(samples, plan.pipeline, original=False, seed=stage.seed)
            outputs = stage.predictor(adaptor.recognizer).all(videos, 'Filling the bank')
            for stream, banks in adaptor.banks.items():
                features, guesses = outputs.features[stream], outputs.guesses[stream]
                banks[name].fill(torch.from_numpy(features), torch.from_numpy(guesses))


def _unchanged(batch: Any) -> Batch:
    return batch
