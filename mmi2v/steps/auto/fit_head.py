from dataclasses import dataclass

import torch
from mmaction.registry import TASK_UTILS

from ...models.heads.neighbour_head import NeighbourHead
from ...stages import Stage, Step
from ...structures.tables import Scores
from .find_strangers import Words
from .link_neighbours import Graph
from .tables import LinearMap, model_part, read_scores


@TASK_UTILS.register_module()
@dataclass(eq=False)
class FitHead(Step):
    """The filling of the model's ``NeighbourHead`` with what earlier steps found.

    The model then gives each target video the label that they gave it, and labels new videos by
    the same rule.

    Attributes:
        calibrated: Whether their probabilities are meant as the chance of being right.
    """

    reads = ('classifier', 'anchor_logits', 'links')
    adapts = True

    calibrated: bool = True

    def run(self, stage: Stage) -> None:
        head = model_part(stage, 'cls_head', NeighbourHead)
        graph = Graph.of(stage)
        head.set_buffers(
            centre=graph.centre,
            anchors=graph.points,
            reaches=graph.reaches,
            anchor_logits=read_scores(stage, 'anchor_logits'),
            rank_weights=graph.rank_weights,
        )
        weights, bias = stage.read('classifier', LinearMap).tensors()
        if stage.find('none_rule', Scores):
            head.set_linear(weights, bias)
            head.set_buffers(none_rule=read_scores(stage, 'none_rule'))
        else:
            head.set_linear(weights[:-1], bias[:-1])
        if words := stage.find('words', Words):
            word_weights, word_bias = words.tensors()
            profiles = torch.from_numpy(words.shares.T)
            head.set_buffers(word_weights=word_weights, word_bias=word_bias, profiles=profiles)
        stage.record['facts']['calibrated'] = self.calibrated
