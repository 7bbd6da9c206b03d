"""Names all that decides a stage's result, so that a change redoes it and nothing else does."""

from collections.abc import Iterator, Mapping
from dataclasses import asdict

from mmaction import registry as registries

from ..code_identity import code_digests
from ..fileio.store import digest_of
from ..models.weights.sources import with_weights_by_content
from ..stages import Stage
from ..stages.settings import DEFAULT_STEPS, UNTRAINED_KEYS

# Where a checkout's methods are. The rest of it is plumbing, which changes no result.
_METHOD_PACKAGES = (
    *('mmi2v.models', 'mmi2v.steps', 'mmi2v.clips', 'mmi2v.datasets.transforms'),
    *('mmi2v.engine.hooks', 'mmi2v.engine.optimizers'),
)
_REGISTRIES = ('MODELS', 'TRANSFORMS', 'TASK_UTILS', 'HOOKS', 'PARAM_SCHEDULERS', 'OPTIMIZERS')
# Left out where they have these values, so that adding a setting outdates no stored stage.
_USUAL = dict(steps=DEFAULT_STEPS, sync_bn=True)


def settings_identity(stage: Stage) -> dict:
    """Files count by content and not by path, so this needs every weights file to be there."""
    settings = {
        key: value
        for key, value in asdict(stage.settings).items()
        if key not in UNTRAINED_KEYS and (key not in _USUAL or value != _USUAL[key])
    }
    for samples in settings['samples'].values():
        samples['labels_from'] = None
    if not (settings['auto_scale_lr'] or {}).get('enable'):
        settings['auto_scale_lr'] = None
    if 'steps' in settings:
        settings['order'] = [step.name for step in stage.steps]
    return with_weights_by_content(settings)


def fingerprint(stage: Stage, settings: dict, previous: str) -> str:
    inputs = [value for step in stage.steps for value in step.inputs(stage)]
    return digest_of([settings, [previous, stage.seed, stage.classes, *inputs]])


def editable_code(stage: Stage) -> dict[str, str]:
    """Digests of the code behind its components, where that is no installed library."""
    settings = asdict(stage.settings)
    settings.pop('default_hooks')
    return code_digests(_classes(settings), _METHOD_PACKAGES)


def _classes(config: object) -> Iterator[type]:
    if isinstance(config, Mapping):
        kind = config.get('type')
        found = [kind]
        if isinstance(kind, str):
            found = [vars(registries)[name].module_dict.get(kind) for name in _REGISTRIES]
        yield from (kind for kind in found if isinstance(kind, type))
        config = list(config.values())
    if isinstance(config, list | tuple):
        for part in config:
            yield from _classes(part)
