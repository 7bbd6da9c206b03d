import torch
import torch.nn.functional as F
from mmaction.registry import TASK_UTILS

from ...fileio.domains import require_examples
from ...models.heads.neighbour_head import NeighbourHead
from ...stages import Stage, Step
from .fitting import class_contrasts
from .tables import model_part, read_features, source_labels

SOURCE_SCALE = 15.0  # logits for each unit of the features' spread


@TASK_UTILS.register_module()
class FitSource(Step):
    """The source-only classifier: each class is the direction of its examples' mean."""

    reads = ('source_features',)

    def check_data(self, stage: Stage) -> None:
        if stage.run.source_only:
            require_examples(stage.domains)

    def run(self, stage: Stage) -> None:
        source = read_features(stage, 'source_features')
        origin = torch.zeros(source.shape[1])
        contrasts, centre, _ = class_contrasts(
            source, source_labels(stage), len(stage.classes), origin
        )
        weights = SOURCE_SCALE * F.normalize(contrasts, dim=1)
        model_part(stage, 'cls_head', NeighbourHead).set_linear(weights, -weights @ centre)
