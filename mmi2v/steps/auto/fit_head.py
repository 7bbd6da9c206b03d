from dataclasses import dataclass

import torch
import torch.nn.functional as F
from mmaction.registry import TASK_UTILS

from ...models.heads.neighbour_head import NEVER_NONE, NeighbourHead
from ...stages import Stage, Step
from .find_strangers import NoneRule, Words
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
            anchor_logits=read_scores(stage, 'anchor_logits'),
            rank_weights=graph.rank_weights,
        )
        is_none = F.one_hot(torch.tensor(head.num_classes)).float()
        rule = stage.find('none_rule', NoneRule)
        weights, bias = stage.read('classifier', LinearMap).tensors()
        head.set_linear(weights, bias + is_none * (rule.bias.item() if rule else NEVER_NONE))
        if rule and (words := stage.find('words', Words)):
            word_weights, word_bias = words.tensors()
            head.set_buffers(
                word_weights=word_weights,
                word_bias=word_bias,
                profiles=torch.from_numpy(words.shares.T),
                familiarity_weights=is_none * rule.slope.item(),
            )
        stage.record['facts']['calibrated'] = self.calibrated
