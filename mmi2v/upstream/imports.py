"""Makes mmaction's models importable, and tells its registries where ours are."""

import importlib.metadata
import importlib.util
import sys
import warnings
from pathlib import Path
from types import ModuleType, SimpleNamespace

import wrapt

from .stock_runner import repair_stock_runner


def plug_in() -> None:
    """Runs once, straight after ``import mmaction``."""
    _stand_in_for_drn()
    for package in ('mmaction', 'mmpretrain'):
        wrapt.register_post_import_hook(_skip_multimodal, f'{package}.utils.dependency')
    for module in ('mmengine.utils.dl_utils.misc', 'mmcv.utils.ext_loader'):
        wrapt.register_post_import_hook(_supply_find_loader, module)
    wrapt.register_post_import_hook(_add_locations, 'mmaction.registry')
    wrapt.register_post_import_hook(_import_operators_quietly, 'mmaction.utils')
    wrapt.register_post_import_hook(repair_stock_runner, 'mmengine.runner')


def _stand_in_for_drn() -> None:
    """The mmaction2 1.2.0 wheel lacks ``localizers/drn``, so ``import mmaction.models`` fails."""
    if Path(sys.modules['mmaction'].__path__[0], 'models/localizers/drn').is_dir():
        return
    package = 'mmaction.models.localizers.drn'
    for name in (package, f'{package}.drn'):
        sys.modules[name] = ModuleType(name)
        vars(sys.modules[name])['DRN'] = None


def _skip_multimodal(dependency: ModuleType) -> None:
    """The multimodal models import names that ``transformers`` dropped in 4.56."""
    if getattr(dependency, 'WITH_MULTIMODAL', False):
        version = importlib.metadata.version('transformers')
        if tuple(map(int, version.split('.')[:2])) >= (4, 56):
            vars(dependency)['WITH_MULTIMODAL'] = False


def _supply_find_loader(module: ModuleType) -> None:
    """It looks for mmcv's compiled operators with ``pkgutil.find_loader``, which Python dropped."""
    vars(module)['pkgutil'] = SimpleNamespace(find_loader=importlib.util.find_spec)


def _import_operators_quietly(_: ModuleType) -> None:
    """mmcv-lite warns that it lacks a compiled operator, which no recognizer of ours needs."""
    with warnings.catch_warnings():
        warnings.filterwarnings('ignore', 'Fail to import ``MultiScaleDeformableAttention')
        importlib.import_module('mmcv.cnn.bricks.transformer')


def _add_locations(registries: ModuleType) -> None:
    """mmengine imports a registry's locations on first use, but has no public way to add one."""
    for package, names in {
        'mmi2v.models': ['MODELS'],
        'mmi2v.datasets': ['DATASETS', 'TRANSFORMS', 'DATA_SAMPLERS'],
        'mmi2v.engine': ['LOOPS', 'HOOKS', 'PARAM_SCHEDULERS', 'MODEL_WRAPPERS'],
        'mmi2v.steps': ['TASK_UTILS'],
        'mmi2v.workflow': ['RUNNERS'],
        'mmi2v.evaluation': ['METRICS'],
    }.items():
        for name in names:
            registry = getattr(registries, name)
            registry._locations = [*registry._locations, package]
            registry._imported = False
