"""Shares the evidence, and a person's labels, among similar videos."""

import numpy as np
import torch
import torch.nn.functional as F
from mmaction.registry import TASK_UTILS
from torch import Tensor

from ...models.heads.neighbour_head import NEVER_NONE, SUREST, open_set_probabilities
from ...stages import Stage, Step
from ...structures.tables import NO_LABEL, NONE_LABEL, Labels, Scores
from .corrections import learn_from_labels
from .link_neighbours import Graph
from .tables import LinearMap, given_labels, read_scores, target_keys

_CLASS_BIAS_VARIANCE = 1000.0
_NONE_BIAS_VARIANCE = 1.0  # labels of none alone must reach the videos like them


@TASK_UTILS.register_module()
class RefineLabels(Step):
    """The settling of the logits over the graph, and their correction by a person's labels.

    It hands on every video's likeliest label, and leaves the ``anchor_logits`` and a corrected
    ``classifier`` for the head. The last logit is that of showing no class.
    """

    reads = ('scores', 'classifier', 'links')
    writes = ('labels', 'classifier', 'anchor_logits', 'held_out')
    adapts = True

    def run(self, stage: Stage) -> None:
        graph = Graph.of(stage)
        own = F.pad(read_scores(stage, 'scores'), (0, 1), value=NEVER_NONE)
        if stage.find('strangeness', Scores):
            own[:, -1:] = read_scores(stage, 'strangeness')
        settled = graph.settle(own)
        given = given_labels(stage)[graph.rows]
        rows = torch.where(given >= 0)[0]
        learned = learn_from_labels(
            graph.settled_features, settled[:, :-1], rows, given[rows], _CLASS_BIAS_VARIANCE
        )
        keys = target_keys(stage)[graph.rows[rows].numpy()]
        stage.write('held_out', Scores(keys, learned.unaided.softmax(1).numpy()))
        change = F.pad(learned.weights, (0, 0, 0, 1))
        settled[:, :-1] = learned.logits
        if stage.find('strangeness', Scores):
            log_odds = settled[:, -1:] + read_scores(stage, 'none_discount')
            change[-1:], settled[:, -1:] = _learn_none(graph, log_odds.clamp_min(-SUREST), given)

        weights, bias = stage.read('classifier', LinearMap).tensors()
        weights = F.pad(weights, (0, 0, 0, 1)) + change
        bias = F.pad(bias, (0, 1)) - change @ graph.centre
        stage.write('classifier', LinearMap.of(weights, bias))
        own += (graph.features - graph.centre) @ change.T
        hand_on(stage, graph, own, settled, self.name)


def _learn_none(graph: Graph, log_odds: Tensor, given: Tensor) -> tuple[Tensor, Tensor]:
    """The change to the weights of none, and the anchors' corrected log-odds."""
    rows = torch.where(given != NO_LABEL)[0]
    is_none = (given[rows] == NONE_LABEL).long()
    logits = F.pad(log_odds, (1, 0))  # of some class, and of none
    learned = learn_from_labels(graph.settled_features, logits, rows, is_none, _NONE_BIAS_VARIANCE)
    return learned.weights.diff(dim=0), learned.logits.diff(dim=1)


def hand_on(stage: Stage, graph: Graph, own: Tensor, settled: Tensor, origin: str) -> None:
    """Write the anchors' logits, and the labels that a head with them gives the target."""
    keys = target_keys(stage)
    stage.write('anchor_logits', Scores(keys[graph.rows.numpy()], settled.numpy()))
    confidence, best = open_set_probabilities(graph.extend(own, settled)).max(1)
    labels = np.where(best == len(stage.classes), NONE_LABEL, best)
    stage.write('labels', Labels.of(keys, labels, origin, confidence.numpy()))
