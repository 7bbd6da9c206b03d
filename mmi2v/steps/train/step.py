from collections.abc import Mapping
from dataclasses import asdict

import numpy as np
from mmaction.registry import HOOKS, TASK_UTILS

from ...engine import LabellingHook
from ...engine.processes import on_main
from ...errors import InputError
from ...fileio.store import digest_of
from ...models.recognizers.building import source_only_model
from ...stages import Stage, Step
from ...stages.files import save_arrays
from ...stages.settings import STEP_KEYS
from ...stages.stage import HANDED_ON
from .preflight import check_pipelines, check_training
from .runner import TrainingRunner
from .sets import TrainingSets


@TASK_UTILS.register_module()
class Train(Step):
    """Training of the stage's recognizer on its ``objectives``, which resumes exactly.

    It is a stage's only step unless the config lists others. With a ``LabellingHook`` among the
    ``custom_hooks``, it writes that hook's labels as the table ``labels``.
    """

    settings = tuple(key for key in STEP_KEYS if key != 'name_model')
    requires = ('samples', 'branches', 'objectives', 'train_cfg', 'optim_wrapper')

    @staticmethod
    def for_source_only(settings: dict) -> dict:
        """The same model and schedule, with the objective ``source`` alone."""
        if 'source' not in settings['objectives']:
            raise InputError(
                "Source-only training needs an objective named 'source' in the first stage."
            )
        model = source_only_model(settings['model'])
        hooks = [hook for hook in settings.get('custom_hooks') or () if not _hands_on_labels(hook)]
        objectives = dict(source=settings['objectives']['source'])
        return settings | dict(model=model, objectives=objectives, custom_hooks=hooks)

    def check(self, stage: Stage) -> None:
        self._memory = check_training(stage)

    def check_data(self, stage: Stage) -> None:
        check_pipelines(stage)

    def inputs(self, stage: Stage) -> list[object]:
        """Only the sets that it draws from count, so that other changes keep a long training."""
        sets = TrainingSets(stage)
        stored = ('keeps_frames', 'short_side', 'quality', 'flow_method')
        store = {key: value for key, value in asdict(stage.model.store).items() if key in stored}
        data = {
            name: [
                [(segment.name, segment.digest) for segment in members.segments],
                members.labels is None or members.labels.labels.tolist(),
            ]
            for name, members in sets.members.items()
        }
        confidence = sorted(digest_of(table.confidence.tolist()) for table in sets.taken.values())
        inputs: list[object] = [sets.steps_per_epoch, store, data, confidence]
        if stage.settings.custom_hooks:  # a hook may read all the data
            target = [(segment.name, segment.digest) for segment in stage.domains.target.segments]
            inputs += [stage.domains.source.digest, target]
        return inputs

    def run(self, stage: Stage) -> None:
        runner = TrainingRunner(stage, self._memory)
        runner.train()
        stage.record['steps'] += runner.max_iters
        stage.record['history'] += runner.train_loop.monitor.history
        hook = next((hook for hook in runner.hooks if isinstance(hook, LabellingHook)), None)
        if hook:
            stage.write(HANDED_ON, hook.pseudo_labels(runner))
            by_epoch = np.array(hook.selections_by_epoch())
            on_main(lambda: save_arrays(stage.folder.selections, by_epoch=by_epoch))


def _hands_on_labels(config: Mapping[str, object]) -> bool:
    kind = HOOKS.get(config['type']) if isinstance(config['type'], str) else config['type']
    return isinstance(kind, type) and issubclass(kind, LabellingHook)
