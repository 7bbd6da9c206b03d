"""mmengine's Runner for one stage, so that its hooks, optimisers and visualizers work."""

import time
from collections.abc import Callable
from typing import Any

import numpy as np
import torch
from mmaction.registry import LOOPS
from torch import nn

from ...distributed import rank_and_world
from ...errors import TrainingError
from ...log import logger
from ...models.recognizers.two_stream import streams_of
from ...models.weights import load_exactly
from ...upstream.runner import RepairedRunner
from ...upstream.sync_batch_norm import synchronise_batch_norm
from ..hooks import LabellingHook
from ..optimizers.building import build_optimizer, build_schedulers
from ..processes import broadcast_buffers, on_main
from ..stage import Stage
from ..work_folder import load_checkpoint, save_arrays, save_checkpoint

Validator = Callable[[nn.Module], dict[str, float]]


class StageRunner(RepairedRunner):
    """Trains a stage from its last resume point, and writes its files.

    Args:
        validate: Scores a recognizer. Its figures are logged, and nothing else reads them.
    """

    def __init__(self, stage: Stage, fingerprint: str, validate: Validator | None = None) -> None:
        self.stage, self.fingerprint, self._validate = stage, fingerprint, validate
        settings, run = stage.settings, stage.run
        self.adaptor = stage.build_adaptor(
            self._starting_recognizer(), {name: len(one[0]) for name, one in stage.sets.items()}
        )
        super().__init__(
            model=self.adaptor,
            work_dir=str(stage.folder.path / 'logs'),
            default_hooks=settings.training_hooks,
            custom_hooks=settings.custom_hooks,
            launcher=run.launcher,
            env_cfg=run.env_cfg,
            log_level='WARNING',
            visualizer=run.visualizer and dict(run.visualizer),
            default_scope='mmaction',
            randomness=dict(seed=stage.seed),
        )
        self._train_loop = LOOPS.build(settings.train_cfg, default_args=dict(runner=self))
        self.optim_wrapper = build_optimizer(
            self.adaptor, settings.optim_wrapper, self._rate_scale()
        )
        schedule = self.train_loop.schedule
        self.param_schedulers = build_schedulers(
            settings.param_scheduler, self.optim_wrapper, schedule
        )
        self._started = time.monotonic()

    def train(self) -> nn.Module:
        self.call_hook('before_run')
        self._resume_if_possible()
        self.optim_wrapper.initialize_count_status(self.model, self.iter, self.max_iters)
        if options := self.stage.settings.compile:
            for stream in streams_of(self.adaptor.recognizer).values():
                stream.backbone.compile(**options if isinstance(options, dict) else {})
        self.train_loop.run()
        self._finish()
        self.call_hook('after_run')
        self.visualizer.close()
        return self.adaptor.recognizer

    def validate_if_due(self, step: int) -> None:
        """``val_cfg.times`` evaluations, evenly spread. The final one isn't among them."""
        parts = (self.stage.settings.val_cfg or {}).get('times', 0) + 1
        is_due = step * parts // self.max_iters > (step - 1) * parts // self.max_iters
        if self._validate and is_due and step < self.max_iters:
            broadcast_buffers(self.adaptor.recognizer)
            if figures := self._validate(self.adaptor.recognizer):
                logger.info(
                    f'{self.stage.name} {step}/{self.max_iters}  top-1 {figures["top1"]:.1%}'
                )
                self.train_loop.monitor.history.append({'step': step, 'val.top1': figures['top1']})

    def save_resume_point(self, step: int) -> None:
        self.train_loop.monitor.flush(step)
        checkpoint = self._model_checkpoint() | dict(
            step=step,
            seconds=time.monotonic() - self._started,
            history=self.train_loop.monitor.history,
            objectives=self.adaptor.objectives.state_dict(),
            banks=self.adaptor.banks.state_dict(),
            optimizer=self.optim_wrapper.state_dict(),
            schedulers=[scheduler.state_dict() for scheduler in self.param_schedulers],
        )
        self.call_hook('before_save_checkpoint', checkpoint=checkpoint)
        on_main(lambda: save_checkpoint(self.stage.folder.resume_point, checkpoint))

    def _resume_if_possible(self) -> None:
        path = self.stage.folder.resume_point
        if not on_main(path.exists):
            return
        checkpoint = on_main(lambda: load_checkpoint(path))
        self.call_hook('after_load_checkpoint', checkpoint=checkpoint)
        load_exactly(self.adaptor.recognizer, checkpoint['state_dict'], path)
        load_exactly(self.adaptor.objectives, checkpoint['objectives'], path)
        load_exactly(self.adaptor.banks, checkpoint['banks'], path)
        self.optim_wrapper.load_state_dict(checkpoint['optimizer'])
        for scheduler, state in zip(self.param_schedulers, checkpoint['schedulers'], strict=True):
            scheduler.load_state_dict(state)
        self.train_loop.iter = checkpoint['step']
        self.train_loop.monitor.history = checkpoint['history']
        self._started -= checkpoint['seconds']
        logger.info(f'Resuming {self.stage.name} after step {self.iter}')

    def _finish(self) -> None:
        stage, folder = self.stage, self.stage.folder
        checkpoint = self._model_checkpoint()
        on_main(lambda: save_checkpoint(folder.model, checkpoint))
        hook = next((hook for hook in self.hooks if isinstance(hook, LabellingHook)), None)
        if hook:
            labels, media = hook.pseudo_labels(self), stage.domains.target.media
            counts = np.bincount(labels.labels[labels.selected], minlength=len(stage.classes))
            pairs = (f'{name} {count}' for name, count in zip(stage.classes, counts, strict=True))
            logger.info(f'Selected {counts.sum()} of {len(media)} videos: {", ".join(pairs)}')
            on_main(lambda: labels.write(folder.pseudo_labels, media, stage.classes))
            on_main(lambda: save_arrays(folder.selections, by_epoch=hook.selections_by_epoch()))
        record = dict(
            fingerprint=self.fingerprint,
            finished=True,
            has_own_labels=hook is not None,
            steps=self.max_iters,
            seconds=round(time.monotonic() - self._started, 1),
            history=self.train_loop.monitor.history,
        )
        on_main(lambda: folder.write_record(**record))
        on_main(lambda: folder.resume_point.unlink(missing_ok=True))

    def _model_checkpoint(self) -> dict[str, Any]:
        """In mmaction's format, with the plain recognizer as its ``state_dict``."""
        recognizer = self.adaptor.recognizer
        broadcast_buffers(recognizer)
        weights = recognizer.state_dict()
        if not torch.stack([one.isfinite().all() for one in weights.values()]).all():
            raise TrainingError(
                f'The weights of {self.stage.name} are no longer finite. Lower the learning '
                'rate, or set optim_wrapper.clip_grad.'
            )
        meta = dict(
            stage=self.stage.name,
            fingerprint=self.fingerprint,
            dataset_meta=dict(classes=self.stage.classes),
        )
        return dict(meta=meta, state_dict=weights)

    def _starting_recognizer(self) -> nn.Module:
        recognizer = self.stage.starting_recognizer()
        if earlier := self.stage.settings.start_from:
            path = self.stage.work.stage(earlier).model
            load_exactly(recognizer, on_main(lambda: load_checkpoint(path))['state_dict'], path)
        if torch.cuda.is_available() and rank_and_world()[1] > 1:
            recognizer = synchronise_batch_norm(recognizer)
        return recognizer

    def _rate_scale(self) -> float:
        """``--auto-scale-lr``. Batches are global, so the number of processes plays no part."""
        scaling = self.stage.settings.auto_scale_lr or {}
        if not scaling.get('enable'):
            return 1.0
        first = next(iter(self.stage.settings.samples.values()))
        return first.global_batch_size / scaling['base_batch_size']
