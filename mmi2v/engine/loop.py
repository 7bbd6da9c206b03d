import itertools
import math
from collections.abc import Iterator
from typing import Protocol, runtime_checkable

from mmaction.registry import LOOPS
from mmengine.optim import AmpOptimWrapper
from mmengine.runner import BaseLoop, Runner
from torch import nn
from torch.utils.data import DataLoader

from ..datasets import CrossDomainDataset, CrossDomainSampler
from ..datasets.collating import STOCK_BRANCHES, LoadedBatch, as_batch
from ..distributed import rank_and_world
from ..errors import InputError
from ..models import DomainAdaptor
from ..seeds import derive_seed, seed_torch
from ..structures.batch import Moment
from .data_parallel import unwrapped
from .monitor import Monitor
from .schedule import Schedule
from .surveys import fill_banks, relabel_sets

_RECORDS = 50
_MOST_STEPS_PER_RECORD = 20


@runtime_checkable
class _Reshuffles(Protocol):
    def set_epoch(self, epoch: int) -> None: ...


@LOOPS.register_module()
class SemiSupervisedTrainLoop(BaseLoop):
    """A training loop for ``DomainAdaptor``, which can also stand in for mmengine's own two.

    It adds a warm start, the passes over whole sets that banks and relabelling need, a seed for
    every step, and a stop when training is lost. With ``CrossDomainSampler`` it resumes without
    loading past batches.

    Example:
        ``train_cfg = dict(type='SemiSupervisedTrainLoop', max_epochs=40, warm_start_epochs=3)``

    Args:
        max_epochs, max_iters: The length of training. Give one.
        warm_start_epochs: Epochs at the start in which only the source is read. When they end,
            one pass over the target fills the banks.
        val_begin, val_interval: When the runner's ``val_dataloader`` is used, counted in the unit
            that the length has. By default after every epoch, and always at the end.
    """

    def __init__(
        self,
        runner: Runner,
        dataloader: DataLoader | dict,
        max_epochs: float | None = None,
        max_iters: int | None = None,
        warm_start_epochs: float = 0,
        val_begin: int = 1,
        val_interval: int | None = None,
    ) -> None:
        super().__init__(runner, dataloader)
        per_epoch = len(self.dataloader)
        self.schedule = Schedule.plan(per_epoch, max_epochs, max_iters, warm_start_epochs)
        self.max_iters = self.schedule.steps
        self.max_epochs = math.ceil(self.max_iters / per_epoch)
        unit = per_epoch if max_epochs else 1
        self._val_begin = val_begin * unit
        self._val_interval = val_interval * unit if val_interval else per_epoch
        self._steps_per_record = min(self.max_iters // _RECORDS + 1, _MOST_STEPS_PER_RECORD)
        self._iter = 0  # mmengine's name, which `Runner.resume` sets
        self._is_ending_epoch = False
        self.stop_training = False  # `EarlyStoppingHook` sets it

        model = unwrapped(runner.model)
        self.adaptor = model if isinstance(model, DomainAdaptor) else None
        self.monitor = Monitor(self.adaptor.active_objectives() if self.adaptor else {})
        self._check_sampler()
        if self.adaptor:
            self._bind(self.adaptor)
        elif warm_start_epochs or isinstance(self.dataloader.dataset, CrossDomainDataset):
            raise InputError('A warm start and CrossDomainDataset need DomainAdaptor as the model.')

    @property
    def iter(self) -> int:
        return self._iter

    @property
    def epoch(self) -> int:
        return (self._iter - self._is_ending_epoch) // self.schedule.per_epoch

    def run(self) -> nn.Module:
        runner = self.runner
        per_epoch = self.schedule.per_epoch
        self.monitor.skips_bad_steps = isinstance(runner.optim_wrapper, AmpOptimWrapper)
        runner.call_hook('before_train')
        runner.model.train()
        for batch in self.batches():
            if self._iter % per_epoch == 0:
                runner.call_hook('before_train_epoch')
            self.survey_if_due()
            self.run_iter(batch)
            if self._iter % per_epoch == 0 or self._iter == self.max_iters:
                self._end_epoch()
            self._validate_if_due()
            if self.stop_training:
                break
        runner.call_hook('after_train')
        return runner.model

    def batches(self) -> Iterator[LoadedBatch]:
        """Those that are left."""
        sampler = self.dataloader.sampler
        if isinstance(sampler, CrossDomainSampler):
            sampler.steps = range(self._iter, self.max_iters)
            yield from self.dataloader
            return
        while self._iter < self.max_iters:
            skipped = self._iter % self.schedule.per_epoch
            left = self.max_iters - self._iter
            if isinstance(sampler, _Reshuffles):
                sampler.set_epoch(self.epoch)
            yield from itertools.islice(self.dataloader, skipped, skipped + left)

    def run_iter(self, batch: LoadedBatch) -> None:
        runner = self.runner
        step = self._iter
        seed = derive_seed(runner.seed, step)
        if self.adaptor:
            moment = Moment(seed, self.schedule.progress(step), step < self.schedule.warm_start)
            batch = as_batch(batch)._replace(moment=moment)
        place = dict(batch_idx=step % self.schedule.per_epoch, data_batch=batch)
        runner.call_hook('before_train_iter', **place)
        seed_torch(derive_seed(seed, rank_and_world()[0]))
        logged = runner.model.train_step(batch, optim_wrapper=runner.optim_wrapper)
        self.monitor.add({name: value.detach() for name, value in logged.items()})
        if (step + 1) % self._steps_per_record == 0 or step + 1 in (1, self.max_iters):
            self.monitor.flush(step + 1, lr=float(runner.optim_wrapper.get_lr()['lr'][-1]))
        runner.call_hook('after_train_iter', **place, outputs=logged)
        self._iter += 1

    def survey_if_due(self) -> None:
        """Pass over whole sets. mmengine's checkpoints lack the results, so a resume does too."""
        dataset = self.dataloader.dataset
        if not self.adaptor or not isinstance(dataset, CrossDomainDataset):
            return
        warming_up = self._iter < self.schedule.warm_start
        workers = self.dataloader.num_workers
        if not warming_up and not self.adaptor.memory.is_filled:
            fill_banks(self.adaptor, dataset, self.runner.seed, workers)
        is_new = self._iter % self.schedule.per_epoch == 0 or self._iter == self.schedule.warm_start
        if is_new or not self.adaptor.memory.labels:
            moment = Moment(self.runner.seed, self.schedule.progress(self._iter), warming_up)
            relabel_sets(self.adaptor, dataset, moment, workers)

    def _check_sampler(self) -> None:
        sampler = self.dataloader.sampler
        size = self.dataloader.batch_size
        if isinstance(sampler, CrossDomainSampler) and size != sampler.batch_size:
            raise InputError(
                f"The loader's batch_size is {size}, but CrossDomainSampler draws "
                f'{sampler.batch_size} samples a step.'
            )

    def _bind(self, adaptor: DomainAdaptor) -> None:
        dataset = self.dataloader.dataset
        if not isinstance(dataset, CrossDomainDataset):
            adaptor.bind(STOCK_BRANCHES)
            return
        adaptor.bind(dataset.branch_sets())
        at_first = adaptor.needed_branches(warming_up=True)
        if self.schedule.warm_start and not at_first:
            raise InputError('The warm start has no objective on the source.')
        waiting = adaptor.active_objectives().keys() - adaptor.active_objectives(True).keys()
        if waiting and self.schedule.warm_start >= self.max_iters:
            raise InputError(
                f'The warm start takes all {self.max_iters} steps, so {min(waiting)!r} would never '
                'run. Train for longer, or lower train_cfg.warm_start_epochs.'
            )
        dataset.read_only(adaptor.needed_branches(), at_first, self.schedule.warm_start)

    def _end_epoch(self) -> None:
        """Hooks expect ``epoch`` to be the one that is ending, and ``iter`` the next."""
        self._is_ending_epoch = True
        self.runner.call_hook('after_train_epoch')
        self._is_ending_epoch = False

    def _validate_if_due(self) -> None:
        is_due = self._iter % self._val_interval == 0 or self._iter == self.max_iters
        if self.runner.val_loop is not None and is_due and self._iter >= self._val_begin:
            self.runner.val_loop.run()
            self.runner.model.train()
