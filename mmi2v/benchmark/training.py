"""The rows that run a model: whole training steps, and predicting."""

import tempfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import torch
from mmaction.apis import inference_recognizer, init_recognizer
from mmengine.device import get_device

from ..acceleration.allocator import keeping_freed_memory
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
from .apart import apart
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
    loop, steps = _loop(name, workload), 20 if torch.cuda.is_available() else 1
    batches, waits = iter(loop.batches()), []

    def ours() -> None:
        loaded: list = []
        for _ in range(steps):
            waits.append(seconds(lambda: loaded.append(next(batches)), wait_for_gpu=False))
            loop.run_iter(loaded.pop())

    with apart(_stock_training, name, workload, steps) as stock, keeping_freed_memory():
        row = compare(ours, stock, steps, workload.rounds)
    return row | dict(share_waiting_for_data=sum(waits[steps:]) / len(waits[steps:]) * row['ours'])


def _loop(name: str, workload: Workload) -> Any:
    runner = StageRunner(workload.stage(name), fingerprint='')
    runner.model.train()
    runner.train_loop.fill_banks()
    return runner.train_loop


def _stock_training(name: str, workload: Workload, steps: int) -> Callable[[], object]:
    runner = _loop(name, workload).runner
    trainer = StockTrainer(runner.stage, runner.adaptor, steps * (workload.rounds + 1))

    def take_steps() -> None:
        for _ in range(steps):
            trainer.step()

    return take_steps


def time_predicting(workload: Workload) -> Row:
    """Videos a second, with ResNet-50 I3D on one view.

    Both sides load their model once, untimed. Our cache starts empty in every round.
    """
    stage = workload.stage('train_dirp')
    recognizer = stage.starting_recognizer()
    files = write_export(stage, recognizer, workload.folder / 'export')
    predictor = stage.predictor(recognizer)

    def ours() -> None:
        with tempfile.TemporaryDirectory(dir=workload.folder) as cache:
            media = scan(workload.items, FrameStore(Path(cache), keeps_frames=False), 'the videos')
            predictor.all(stage.test_videos(media, 'the videos'), 'Labelling')

    with apart(_stock_predicting, *files, workload.videos) as stock, keeping_freed_memory():
        return compare(ours, stock, len(workload.videos), workload.rounds)


def _stock_predicting(config: Path, weights: Path, videos: Sequence[Path]) -> Callable[[], object]:
    model = init_recognizer(config, str(weights), get_device())
    return lambda: [inference_recognizer(model, str(path)) for path in videos]
