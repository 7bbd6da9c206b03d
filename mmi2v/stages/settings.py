"""The keys that a config may hold, and their defaults."""

from dataclasses import dataclass, field

from ..errors import InputError, require_choice
from ..fileio.domains import DataSettings
from ..fileio.store import FrameStore
from ..fileio.windows import WindowSettings

DEFAULT_STEPS = dict(train=dict(type='Train'))


@dataclass(frozen=True)
class SampleSettings:
    """A set of samples, and how many of them a step takes over all processes.

    Attributes:
        labels_from: An earlier stage or a list file that gives target videos pseudo-labels.
        keep: ``all`` of those videos, the ``selected`` ones, or the ``rest``.
        balanced: Draw every class equally often.
    """

    domain: str
    global_batch_size: int
    labels_from: str | None = None
    keep: str = 'all'
    balanced: bool = False

    def __post_init__(self) -> None:
        require_choice('domain', self.domain, ('source', 'target'))
        require_choice('keep', self.keep, ('all', 'selected', 'rest'))
        if self.labels_from and self.domain == 'source':
            raise InputError('labels_from is for the target. The source has its own labels.')
        if self.keep != 'all' and not self.labels_from:
            raise InputError(f'keep={self.keep!r} needs labels_from.')
        if self.balanced and not self.labelled:
            raise InputError('balanced=True needs labels.')

    @property
    def labelled(self) -> bool:
        return self.domain == 'source' or (self.labels_from is not None and self.keep != 'rest')


@dataclass(frozen=True)
class BranchSettings:
    """One view of a set of samples."""

    samples: str
    pipeline: list[dict]


@dataclass(frozen=True)
class StageSettings:
    """The keys that a stage may replace. ``docs/configs.md`` explains each."""

    model: dict
    test_pipeline: list[dict]
    steps: dict[str, dict] = field(default_factory=lambda: dict(DEFAULT_STEPS))
    samples: dict[str, SampleSettings] = field(default_factory=dict)
    branches: dict[str, BranchSettings] = field(default_factory=dict)
    objectives: dict[str, dict] = field(default_factory=dict)
    train_cfg: dict = field(default_factory=dict)
    optim_wrapper: dict = field(default_factory=dict)
    param_scheduler: dict | list[dict] | None = None
    clip: dict = field(default_factory=dict)
    flow_model: dict | None = None
    feature_cache: dict | None = None
    name_model: dict | None = None
    load_from: str | None = None
    start_from: str | None = None
    auto_scale_lr: dict | None = None
    custom_hooks: list[dict] | None = None
    precision: str = 'auto'
    channels_last: bool = True
    sync_bn: bool = True
    recompute: bool | str = 'auto'
    compile: bool | dict = False
    val_cfg: dict | None = None
    default_hooks: dict = field(default_factory=dict)
    num_workers: int | None = None

    def __post_init__(self) -> None:
        require_choice('recompute', str(self.recompute), ('auto', 'True', 'False'))
        if self.num_workers is not None and self.num_workers not in range(1024):
            raise InputError(f'num_workers must be a whole number, not {self.num_workers!r}.')

    @property
    def training_hooks(self) -> dict[str, dict]:
        """``visualization`` only holds the options of ``test.py --show``."""
        return {name: hook for name, hook in self.default_hooks.items() if name != 'visualization'}


# Changing these doesn't make a finished stage out of date.
UNTRAINED_KEYS = ('test_pipeline', 'val_cfg', 'default_hooks', 'num_workers', 'recompute')
# These do nothing unless one of a stage's steps lists them among its `settings`.
STEP_KEYS = (
    *('samples', 'branches', 'objectives', 'train_cfg', 'optim_wrapper', 'param_scheduler'),
    *('custom_hooks', 'name_model'),
)


@dataclass(frozen=True)
class RunSettings:
    """The keys that hold for a whole run."""

    stages: dict[str, StageSettings]
    data: DataSettings
    work_dir: str | None = None
    cache_dir: str | None = None
    frame_store: dict | None = field(default_factory=dict)
    flow_method: str = 'tvl1'
    windows: dict | None = None
    randomness: dict = field(default_factory=dict)
    source_only: bool = False
    run_stage: str | None = None
    force: bool = False
    add_classes: list[str] = field(default_factory=list)
    test_evaluator: dict | list[dict] | None = None
    report: bool = True
    launcher: str = 'none'
    env_cfg: dict = field(default_factory=dict)
    visualizer: dict | None = None
    log_level: str = 'INFO'

    def __post_init__(self) -> None:
        require_choice('log_level', self.log_level, ('DEBUG', 'INFO', 'WARNING', 'ERROR'))
        require_choice('flow_method', self.flow_method, ('tvl1', 'dis'))
        self.window_settings()
        numbers = {f'frame_store.{key}': value for key, value in (self.frame_store or {}).items()}
        for key, value in {'randomness.seed': self.seed, **numbers}.items():
            if not isinstance(value, int) or not 0 <= value < 2**32:
                raise InputError(f'{key} must be a whole number from 0 up, not {value!r}.')

    @property
    def seed(self) -> int:
        return self.randomness.get('seed') or 0

    def window_settings(self) -> WindowSettings | None:
        return None if self.windows is None else WindowSettings(**self.windows)

    def store(self, with_flow: bool) -> FrameStore:
        return FrameStore.at(
            self.cache_dir,
            keeps_frames=self.frame_store is not None,
            flow_method=self.flow_method if with_flow else None,
            **(self.frame_store or {}),
        )
