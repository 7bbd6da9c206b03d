"""The rows that run a model: whole training steps, and predicting."""

import tempfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import torch
from mmaction.apis import inference_recognizer, init_recognizer
from mmengine.device import get_device

from ..acceleration.allocator import keeping_freed_memory
from ..apis.recipes import shipped
from ..engine import SemiSupervisedTrainLoop
from ..fileio.domains import Domain, Domains
from ..fileio.scan import scan
from ..fileio.store import FrameStore
from ..stages import Stage
from ..steps.train.memory import MemoryPlan
from ..steps.train.runner import TrainingRunner
from ..structures.segment import Segment
from ..structures.tables import Labels, keys_of
from ..workflow.config.files import load_config, merge_options
from ..workflow.config.resolving import resolve
from ..workflow.exporting import write_export
from .apart import apart
from .ceiling import convolution_ceiling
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
    """Weights are random, which costs the same. A GPU takes several steps in each timed round.

    Attributes:
        tunes_stock: Whether the stock side keeps freed memory, as ours does.
    """

    videos: Sequence[Path]
    folder: Path
    size: int
    batch: int
    rounds: int
    precision: str
    tunes_stock: bool = False

    def stage(self, name: str) -> Stage:
        file, stage_name, multiple = _TRAININGS[name]
        config = load_config(shipped('configs') / file)
        own = ''
        options: dict[str, object] = {'clip.frames': 16, 'clip.size': self.size}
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
        stage = Stage(stage_name, resolve(config), _CLASSES, self.folder / name)
        videos = Domain(scan(self.items, stage.model.store, 'the videos'))
        labels = [index % 2 for index in range(len(videos.segments))]
        stage.domains = Domains(_CLASSES, replace(videos, labels=labels), videos, videos)
        stage.given = Labels.unknown(keys_of(videos.segments))
        return stage

    @property
    def items(self) -> list[Segment]:
        return [Segment(path.name, path) for path in self.videos]


def time_training(name: str, workload: Workload) -> Row:
    """Steps a second, loading included."""
    loop = _loop(name, workload)
    steps = 20 if torch.cuda.is_available() else 1
    batches = loop.batches()
    waits = []

    def ours() -> None:
        loaded: list = []
        for _ in range(steps):
            waits.append(seconds(lambda: loaded.append(next(batches)), wait_for_gpu=False))
            loop.run_iter(loaded.pop())

    stock_side = apart(workload.tunes_stock, _stock_training, name, workload, steps)
    with stock_side as stock, keeping_freed_memory():
        row = compare(ours, stock, steps, workload.rounds)
        row['share_waiting_for_data'] = sum(waits[steps:]) / len(waits[steps:]) * row['ours']
        return row if torch.cuda.is_available() else row | convolution_ceiling(ours, row['stock'])


def _loop(name: str, workload: Workload) -> SemiSupervisedTrainLoop:
    stage = workload.stage(name)
    runner = TrainingRunner(stage, MemoryPlan(workers=stage.model.workers))
    runner.model.train()
    runner.train_loop.survey_if_due()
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
    recognizer = stage.model.starting_recognizer()
    files = write_export(stage.model, recognizer, workload.folder / 'export')
    predictor = stage.model.predictor(recognizer)

    def ours() -> None:
        with tempfile.TemporaryDirectory(dir=workload.folder) as cache:
            segments = scan(
                workload.items, FrameStore(Path(cache), keeps_frames=False), 'the videos'
            )
            predictor.all(stage.model.test_videos(recognizer, segments, 'the videos'), 'Labelling')

    stock_side = apart(workload.tunes_stock, _stock_predicting, *files, workload.videos)
    with stock_side as stock, keeping_freed_memory():
        return compare(ours, stock, len(workload.videos), workload.rounds)


def _stock_predicting(config: Path, weights: Path, videos: Sequence[Path]) -> Callable[[], object]:
    model = init_recognizer(config, str(weights), get_device())
    return lambda: [inference_recognizer(model, str(path)) for path in videos]
