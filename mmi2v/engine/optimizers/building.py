"""Builds a stage's optimiser and schedulers from mmengine's config keys."""

import torch
from mmaction.registry import PARAM_SCHEDULERS
from mmengine.optim import OptimWrapper, _ParamScheduler, build_optim_wrapper
from torch import nn

from ...upstream.logs import mmengine_silenced
from ..schedule import Schedule
from .schedulers import FactorLR


def build_optimizer(model: nn.Module, config: dict, rate_scale: float = 1.0) -> OptimWrapper:
    config = dict(config)
    if config.get('type') == 'AmpOptimWrapper' and not torch.cuda.is_available():
        # mmengine refuses it on a CPU, where bfloat16 needs no scaling of the loss.
        config = {key: config[key] for key in config.keys() - {'loss_scale', 'dtype'}}
        config['type'] = 'OptimWrapper'
    with mmengine_silenced():
        wrapper = build_optim_wrapper(model, config)
    for group in wrapper.param_groups:
        group['lr'] *= rate_scale
    return wrapper


def build_schedulers(
    configs: dict | list[dict] | None, wrapper: OptimWrapper, schedule: Schedule
) -> list[_ParamScheduler]:
    """All count steps. Those written in epochs, mmengine's default, are converted."""
    schedulers = []
    for config in [configs] if isinstance(configs, dict) else configs or []:
        config = dict(config)
        kind = PARAM_SCHEDULERS.get(config['type'])
        if issubclass(kind, FactorLR):
            if config.pop('by_epoch', False):
                config |= {
                    k: config[k] * schedule.per_epoch for k in config.keys() & {'begin', 'end'}
                }
            config['by_epoch'] = False
        elif config.get('by_epoch', hasattr(kind, 'build_iter_from_epoch')):
            config['convert_to_iter_based'] = True
            config.setdefault('end', schedule.steps / schedule.per_epoch)
        config.setdefault('end', schedule.steps)
        defaults = dict(optimizer=wrapper, epoch_length=schedule.per_epoch)
        schedulers.append(PARAM_SCHEDULERS.build(config, default_args=defaults))
    return schedulers
