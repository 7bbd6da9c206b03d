"""The rows that run a model: whole training steps, and predicting."""

import tempfile
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import torch
from mmaction.apis import inference_recognizer, init_recognizer
from mmengine.device import get_device

from ..apis.recipes import shipped
from ..engine.config.files import load_config, merge_options
from ..engine.config.resolving import resolve
from ..engine.exporting import write_export
from ..engine.runner.stage_runner import StageRunner
from ..engine.stage import Stage
from ..engine.work_folder import WorkFolder
from ..fileio.domains import Domain, Domains
from ..fileio.items import Item
from ..fileio.scan import scan
from ..fileio.store import FrameStore
from .stock import StockTrainer
from .timing import Row, compare, seconds

_CLASSES = ['even', 'odd']
# Each row's config and stage, and its samples a pass for every clip that `batch` asks for.
_TRAININGS = dict(
    train_frames=('omrs/resnet_i3d_e2h.py', 'frames', 4),
    train_fixmatch=('fixmatch/i3d_r50.py', 'train', 1),
    train_dirp=('dirp/resnet_i3d_u2h.py', 'train', 1),
)


@dataclass(frozen=True)
class Workload:
    """Weights are random, which costs the same. A GPU takes several steps in each timed round."""

    videos: Sequence[Path]
    folder: Path
    size: int
    batch: int
    rounds: int
    precision: str

    def stage(self, name: str) -> Stage:
        file, stage_name, multiple = _TRAININGS[name]
        config, own = load_config(shipped('configs') / file), ''
        options: dict[str, Any] = {'clip.frames': 16, 'clip.size': self.size}
        if stage_name == 'frames':
            options |= {'stages.select': None, 'stages.fixmatch': None}
            own = 'stages.frames.'
        options |= {
            f'{own}model.backbone.pretrained': None,
            f'{own}train_cfg': dict(max_iters=10**6, max_epochs=None, warm_start_epochs=0),
            f'{own}optim_wrapper.optimizer.lr': 1e-5,
            'default_hooks.logger': None,
            'env_cfg.cudnn_benchmark': True,
            'precision': self.precision,
            'cache_dir': str(self.folder / 'cache'),
        }
        if name == 'train_dirp':
            options['objectives.intra.min_spread'] = 0.0
        if torch.cuda.is_available() and self.precision != 'float32':
            options['optim_wrapper.type'] = 'AmpOptimWrapper'
        for samples in (config.stages.frames if own else config).samples:
            options[f'{own}samples.{samples}.global_batch_size'] = multiple * self.batch
        merge_options(config, options)
        stage = Stage(stage_name, resolve(config), _CLASSES, WorkFolder(self.folder / name), {})
        videos = Domain(scan(self.items, stage.store, 'the videos'))
        labels = [index % 2 for index in range(len(videos.media))]
        stage.domains = Domains(_CLASSES, replace(videos, labels=labels), videos, videos)
        return stage

    @property
    def items(self) -> list[Item]:
        return [Item(path.name, path, '') for path in self.videos]


def time_training(name: str, workload: Workload) -> Row:
    """Steps a second, loading included."""
    stage, steps = workload.stage(name), 20 if torch.cuda.is_available() else 1
    runner = StageRunner(stage, fingerprint='')
    runner.model.train()
    loop, waits = runner.train_loop, []
    loop.fill_banks()
    stock = StockTrainer(stage, runner.adaptor, steps * (workload.rounds + 1))
    batches = iter(loop.batches())

    def ours() -> None:
        loaded: list = []
        for _ in range(steps):
            waits.append(seconds(lambda: loaded.append(next(batches)), wait_for_gpu=False))
            loop.run_iter(loaded.pop())

    def theirs() -> None:
        for _ in range(steps):
            stock.step()

    row = compare(ours, theirs, steps, workload.rounds)
    return row | dict(share_waiting_for_data=sum(waits[steps:]) / len(waits[steps:]) * row['ours'])


def time_predicting(workload: Workload) -> Row:
    """Videos a second, with ResNet-50 I3D on one view. Our cache starts empty in every round."""
    stage = workload.stage('train_dirp')
    recognizer = stage.starting_recognizer()
    config, weights = write_export(stage, recognizer, workload.folder / 'export')
    stock_model = init_recognizer(config, str(weights), get_device())

    def ours() -> None:
        with tempfile.TemporaryDirectory(dir=workload.folder) as cache:
            media = scan(workload.items, FrameStore(Path(cache), keeps_frames=False), 'the videos')
            stage.predict(recognizer, media, 'the videos')

    def stock() -> None:
        for path in workload.videos:
            inference_recognizer(stock_model, str(path))

    return compare(ours, stock, len(workload.videos), workload.rounds)
