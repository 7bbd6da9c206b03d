"""Shares the evidence, and a person's labels, among similar videos."""

import numpy as np
import torch
import torch.nn.functional as F
from mmaction.registry import TASK_UTILS
from torch import Tensor

from ...models.heads.neighbour_head import NEVER_NONE, open_set_probabilities
from ...stages import Stage, Step
from ...structures.tables import NO_LABEL, NONE_LABEL, Labels, Scores
from .fitting import kernel_logistic_fit
from .link_neighbours import Graph
from .tables import LinearMap, given_labels, read_scores, target_keys

# Prior variances of the changes that labels make to the logits: to the linear classifier, to a
# video and its neighbours alone, and to a class's bias.
_LINEAR_VARIANCE = 20.0
_LOCAL_VARIANCE = 10.0
_BIAS_VARIANCE = 100.0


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
        change = torch.zeros(own.shape[1], graph.features.shape[1])
        held_out = settled.clone()

        classes = torch.where(given >= 0)[0]
        change[:-1], settled[:, :-1], held_out[classes, :-1] = learn_from_labels(
            graph, settled[:, :-1], classes, given[classes]
        )
        if stage.find('strangeness', Scores):
            labelled = torch.where(given != NO_LABEL)[0]
            either = torch.tensor([-0.5, 0.5])  # the logits of a class and of none
            is_none = (given[labelled] == NONE_LABEL).long()
            results = learn_from_labels(graph, settled[:, -1:] * either, labelled, is_none)
            change[-1] = results[0][1] - results[0][0]
            settled[:, -1:] = results[1].diff()
            held_out[labelled, -1:] = results[2].diff()

        weights, bias = stage.read('classifier', LinearMap).tensors()
        weights = F.pad(weights, (0, 0, 0, 1)) + change
        stage.write(
            'classifier', LinearMap.of(weights, F.pad(bias, (0, 1)) - change @ graph.centre)
        )
        own += (graph.features - graph.centre) @ change.T
        hand_on(stage, graph, own, settled, self.name)
        unaided = Scores(
            target_keys(stage)[graph.rows.numpy()], open_set_probabilities(held_out)[:, :-1].numpy()
        )
        stage.write('held_out', unaided.take((given != NO_LABEL).numpy()))


def learn_from_labels(
    graph: Graph, settled: Tensor, anchors: Tensor, labels: Tensor
) -> tuple[Tensor, Tensor, Tensor]:
    """Correct the anchors' ``(M, K)`` logits by the labels of some of them.

    The linear classifier learns what tells the labelled classes apart, but not how often each was
    labelled, so labels for one class alone don't move it. What is left over goes to the labelled
    videos' neighbours.

    Returns:
        The ``(K, D)`` change to the linear classifier, the corrected logits, and an estimate of
        those that each labelled anchor would have without its own label.
    """
    points = graph.settled_features[anchors]
    linear = _LINEAR_VARIANCE * points @ points.T
    by_linear = kernel_logistic_fit(settled[anchors], labels, linear + _BIAS_VARIANCE)
    change = _LINEAR_VARIANCE * by_linear.T @ points
    settled = settled + graph.settled_features @ change.T

    local = _LOCAL_VARIANCE * graph.diffusion[:, anchors]
    by_local = kernel_logistic_fit(settled[anchors], labels, local[anchors])
    settled = settled + local @ by_local
    own_part = linear.diag()[:, None] * by_linear + local[anchors].diag()[:, None] * by_local
    return change, settled, settled[anchors] - own_part


def hand_on(stage: Stage, graph: Graph, own: Tensor, settled: Tensor, origin: str) -> None:
    """Write the anchors' logits, and the labels that a head with them gives the target."""
    keys = target_keys(stage)
    stage.write('anchor_logits', Scores(keys[graph.rows.numpy()], settled.numpy()))
    confidence, best = open_set_probabilities(graph.extend(own, settled)).max(1)
    labels = np.where(best == len(stage.classes), NONE_LABEL, best)
    stage.write('labels', Labels.of(keys, labels, origin, confidence.numpy()))
