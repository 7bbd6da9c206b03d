from mmaction.registry import TASK_UTILS

from ..stages import Stage, Step
from ..structures.tables import Features, Scores, keys_of


@TASK_UTILS.register_module()
class ScoreTarget(Step):
    """The recognizer's ``scores`` for the target, and its features of both domains."""

    writes = ('source_features', 'target_features', 'scores')
    adapts = True

    def run(self, stage: Stage) -> None:
        for name, domain in dict(source=stage.domains.source, target=stage.domains.target).items():
            outputs = stage.model.predict(stage.recognizer, domain.segments, f'the {name}')
            keys = keys_of(domain.segments)
            stage.write(f'{name}_features', Features(keys, outputs.features['rgb']))
        stage.write('scores', Scores(keys, outputs.scores))
