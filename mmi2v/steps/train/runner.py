"""mmengine's Runner for one training, so that its hooks, optimisers and visualizers work."""

import time
from collections.abc import Mapping
from contextlib import nullcontext

import torch
from mmaction.registry import LOOPS
from mmengine.hooks import Hook, ParamSchedulerHook
from mmengine.model import revert_sync_batchnorm
from torch import nn
from torch.utils.data import DataLoader

from ...datasets import CrossDomainDataset, CrossDomainSampler, collate_branches
from ...datasets.pipeline import Pipeline
from ...distributed import rank_and_world
from ...engine.optimizers.building import build_optimizer, build_schedulers
from ...engine.processes import broadcast_buffers, on_main
from ...errors import TrainingError
from ...log import logger
from ...models import DomainAdaptor
from ...models.recognizers.recomputation import recomputing
from ...models.recognizers.two_stream import streams_of
from ...models.weights import load_exactly
from ...seeds import derive_seed, seed_everything
from ...stages import Stage
from ...stages.files import load_checkpoint, save_checkpoint
from ...structures.batch import SetInfo
from ...upstream.runner import RepairedRunner
from ...upstream.sync_batch_norm import synchronise_batch_norm
from .memory import MemoryPlan
from .sets import TrainingSets


def build_adaptor(stage: Stage, recognizer: nn.Module) -> DomainAdaptor:
    """Bound to sets of one sample, until the loop binds it to the real ones."""
    seed_everything(derive_seed(stage.seed, 'objectives'))
    settings = stage.settings
    adaptor = DomainAdaptor(recognizer, settings.objectives, stage.model.autocast(recognizer))
    sets = {
        name: SetInfo(name, 1, samples.labelled, samples.domain == 'source')
        for name, samples in settings.samples.items()
    }
    adaptor.bind({name: sets[branch.samples] for name, branch in settings.branches.items()})
    return adaptor


class TrainingRunner(RepairedRunner):
    """A runner that trains a stage's recognizer, from its last resume point if it has one."""

    def __init__(self, stage: Stage, memory: MemoryPlan) -> None:
        self.stage = stage
        self._memory = memory
        settings = stage.settings
        run = stage.run
        self.adaptor = build_adaptor(stage, _for_processes(stage.recognizer, settings.sync_bn))
        super().__init__(
            model=self.adaptor,
            work_dir=str(stage.folder.path / 'logs'),
            default_hooks=dict(
                schedules=ParamSchedulerHook(), scores=_ScoringHook(), **settings.training_hooks
            ),
            custom_hooks=settings.custom_hooks,
            launcher=run.launcher,
            env_cfg=run.env_cfg,
            log_level='WARNING',
            visualizer=run.visualizer and dict(run.visualizer),
            default_scope='mmaction',
            randomness=dict(seed=stage.seed),
            cfg=dict(model_wrapper_cfg=dict(type='mmaction.AnyDeviceDataParallel')),
        )
        self.message_hub.update_info('stage', stage.name)
        parts = dict(runner=self, dataloader=self._build_loader())
        self._train_loop = LOOPS.build(settings.train_cfg, default_args=parts)
        self.optim_wrapper = build_optimizer(
            self.adaptor, settings.optim_wrapper, self._rate_scale()
        )
        self.param_schedulers = build_schedulers(
            settings.param_scheduler, self.optim_wrapper, self.train_loop.schedule
        )
        self._started = time.monotonic()

    def train(self) -> nn.Module:
        self.call_hook('before_run')
        self._resume_if_possible()
        self.optim_wrapper.initialize_count_status(self.model, self.iter, self.max_iters)
        if options := self.stage.settings.compile:
            for stream in streams_of(self.adaptor.recognizer).values():
                stream.backbone.compile(**options if isinstance(options, dict) else {})
        if self._memory.recomputes:
            logger.info('Activations are recomputed, to save memory')
        with recomputing(self.adaptor.recognizer) if self._memory.recomputes else nullcontext():
            self.train_loop.run()
        self._settle_weights()
        self.call_hook('after_run')
        self.visualizer.close()
        return self.adaptor.recognizer

    def save_resume_point(self, step: int) -> None:
        self.train_loop.monitor.flush(step)
        self._settle_weights()
        adaptor = self.adaptor
        checkpoint = self.stage.model.checkpoint(adaptor.recognizer)
        checkpoint.update(
            step=step,
            seconds=self.stage.record.get('seconds', 0) + time.monotonic() - self._started,
            history=self.train_loop.monitor.history,
            objectives=adaptor.objectives.state_dict(),
            teacher=adaptor.teacher.state_dict() if adaptor.teacher else {},
            banks=adaptor.memory.banks.state_dict(),
            labels=adaptor.memory.labels,
            optimizer=self.optim_wrapper.state_dict(),
            schedulers=[scheduler.state_dict() for scheduler in self.param_schedulers],
        )
        checkpoint['meta']['fingerprint'] = self.stage.record['fingerprint']
        self.call_hook('before_save_checkpoint', checkpoint=checkpoint)
        on_main(lambda: save_checkpoint(self.stage.folder.resume_point, checkpoint))

    def _resume_if_possible(self) -> None:
        path = self.stage.folder.resume_point
        if not on_main(path.exists):
            return
        checkpoint = on_main(lambda: load_checkpoint(path))
        self.call_hook('after_load_checkpoint', checkpoint=checkpoint)
        self._restore_model(checkpoint, path)
        self.optim_wrapper.load_state_dict(checkpoint['optimizer'])
        for scheduler, state in zip(self.param_schedulers, checkpoint['schedulers'], strict=True):
            # The config holds the rest, in whichever form this version takes it.
            scheduler.load_state_dict({key: state[key] for key in state.keys() & vars(scheduler)})
        self.train_loop._iter = checkpoint['step']
        self.train_loop.monitor.history = checkpoint['history']
        self.stage.record['seconds'] = checkpoint['seconds']
        logger.info(f'Resuming {self.stage.name} after step {self.iter}')

    def _restore_model(self, checkpoint: Mapping, path: object) -> None:
        adaptor = self.adaptor
        self.stage.model.load_into(adaptor.recognizer, checkpoint, path)
        load_exactly(adaptor.objectives, checkpoint['objectives'], path)
        if adaptor.teacher:
            load_exactly(adaptor.teacher, checkpoint['teacher'], path)
        load_exactly(adaptor.memory.banks, checkpoint['banks'], path)
        adaptor.memory.is_filled = checkpoint['step'] > self.train_loop.schedule.warm_start
        device = next(adaptor.parameters()).device
        adaptor.memory.labels = {k: v.to(device) for k, v in checkpoint.get('labels', {}).items()}

    def _build_loader(self) -> DataLoader:
        """Over the sets and branches that an objective reads. The others aren't even encoded."""
        stage = self.stage
        sets = TrainingSets(stage)
        branches = {name: stage.settings.branches[name] for name in self.adaptor.needed_branches()}
        datasets = {}
        for name, members in sets.members.items():
            if own := [branch for branch in branches.values() if branch.samples == name]:
                views = {view for each in own for view in Pipeline(each.pipeline).cached_views}
                what = f'the {stage.settings.samples[name].domain}'
                datasets[name] = stage.model.dataset(
                    stage.recognizer, members.segments, views, what, members.labels
                )
        used = {name: stage.settings.samples[name] for name in datasets}
        dataset = CrossDomainDataset(
            datasets,
            {name: vars(branch) for name, branch in branches.items()},
            labelled=[name for name, samples in used.items() if samples.labelled],
            warm_start_sets=[name for name, samples in used.items() if samples.domain == 'source'],
        )
        sampler = CrossDomainSampler(
            dataset,
            global_batch_sizes={name: samples.global_batch_size for name, samples in used.items()},
            balanced=[name for name, samples in used.items() if samples.balanced],
            epoch_steps=sets.steps_per_epoch,
            seed=stage.seed,
        )
        return DataLoader(
            dataset,
            sampler.batch_size,
            sampler=sampler,
            collate_fn=collate_branches,
            num_workers=self._memory.workers,
            pin_memory=self._memory.workers > 0 and torch.cuda.is_available(),
        )

    def _settle_weights(self) -> None:
        """Make them the same on all ranks, and refuse any that aren't fit to be saved."""
        recognizer = self.adaptor.recognizer
        broadcast_buffers(recognizer)
        saved = recognizer.state_dict(keep_vars=True).values()
        moving = [t for t in saved if t.requires_grad or not isinstance(t, torch.nn.Parameter)]
        if not torch.stack([tensor.isfinite().all() for tensor in moving]).all():
            raise TrainingError(
                f'The weights of {self.stage.name} are no longer finite. Lower the learning '
                'rate, or set optim_wrapper.clip_grad.'
            )

    def _rate_scale(self) -> float:
        """``--auto-scale-lr``. Batches are global, so the number of processes plays no part."""
        scaling = self.stage.settings.auto_scale_lr or {}
        if not scaling.get('enable'):
            return 1.0
        first = next(iter(self.stage.settings.samples.values()))
        return first.global_batch_size / scaling['base_batch_size']


def _for_processes(recognizer: nn.Module, sync_bn: bool) -> nn.Module:
    """SyncBN is refused on a CPU."""
    if sync_bn and torch.cuda.is_available() and rank_and_world()[1] > 1:
        return synchronise_batch_norm(recognizer)
    return revert_sync_batchnorm(recognizer)


class _ScoringHook(Hook):
    """``val_cfg.times`` scorings, evenly spread. The final one isn't among them."""

    priority = 'LOW'

    def after_train_iter(self, runner: TrainingRunner, batch_idx: int, **_: object) -> None:
        stage = runner.stage
        step = runner.iter + 1
        parts = (stage.settings.val_cfg or {}).get('times', 0) + 1
        is_due = step * parts // runner.max_iters > (step - 1) * parts // runner.max_iters
        if stage.report_progress and is_due and step < runner.max_iters:
            broadcast_buffers(runner.adaptor.recognizer)
            if (top1 := stage.report_progress(runner.adaptor.recognizer)) is not None:
                logger.info(f'{stage.name} {step}/{runner.max_iters}  top-1 {top1:.1%}')
                runner.train_loop.monitor.history.append({'step': step, 'val.top1': top1})
