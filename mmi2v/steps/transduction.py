"""What TransCLIP and StatA share: Gaussian classes that stay near what the names say."""

import torch
import torch.nn.functional as F
from torch import Tensor

from ..errors import InputError
from ..models.heads.neighbour_head import NEVER_NONE
from ..stages import Stage, Step
from .auto.embed_names import NAME_SCALE
from .auto.link_neighbours import ANCHOR_WEIGHT, Graph
from .auto.refine_labels import hand_on
from .auto.tables import LinearMap, read_features

ROUNDS = 10
_NEIGHBOURS = 3
_ASSIGNMENT_STEPS = 5
_LIKELIHOOD_TEMPERATURE = 50.0


class Transduction(Step):
    """A method that labels the whole target at once, from the names and no source.

    It works on the anchors, which need ``neighbours=0``. The head then gives each of them the
    method's own probabilities, and any other video its names' logits with a correction from the
    nearest anchor.
    """

    reads = ('names', 'target_embeddings', 'embedding_map', 'links')
    writes = ('labels', 'classifier', 'anchor_logits')
    adapts = True

    def check(self, stage: Stage) -> None:
        if not stage.settings.name_model:
            raise InputError(f'{type(self).__name__} needs a name_model.')

    def solve(self, embeddings: Tensor, names: Tensor) -> Tensor:
        """Unit ``(N, D)`` videos and ``(C, D)`` names, to ``(N, C)`` log-probabilities."""
        raise NotImplementedError

    def run(self, stage: Stage) -> None:
        graph = Graph.of(stage)
        names = read_features(stage, 'names')
        embeddings = read_features(stage, 'target_embeddings')
        directions = F.pad(NAME_SCALE * names, (0, 0, 0, 1))
        own = embeddings @ directions.T
        own[:, -1] = NEVER_NONE
        solved = F.pad(self.solve(embeddings[graph.rows], names), (0, 1), value=NEVER_NONE)
        classifier = stage.read('embedding_map', LinearMap).followed_by(directions)
        stage.write('classifier', LinearMap.of(*classifier))
        # The head takes a weighted mean of a video's own logits and its anchor's.
        settled = solved + (solved - own[graph.rows]) / ANCHOR_WEIGHT
        hand_on(stage, graph, own, settled, self.name)


def name_log_probabilities(embeddings: Tensor, names: Tensor) -> Tensor:
    return (NAME_SCALE * embeddings @ names.T).log_softmax(1)


def affinities(embeddings: Tensor) -> Tensor:
    """``(N, N)``: cosines to each video's three nearest, made symmetric and divided by three."""
    cosines = (embeddings @ embeddings.T).fill_diagonal_(-2)
    nearest = cosines.topk(min(_NEIGHBOURS, len(embeddings) - 1))
    links = torch.zeros_like(cosines).scatter_(1, nearest.indices, nearest.values)
    return (links + links.T) / (2 * _NEIGHBOURS)


def squared_deviations(embeddings: Tensor, shares: Tensor, means: Tensor) -> Tensor:
    """``(C, D)``: the sum over videos of their share in a class times their squared distance."""
    sizes = shares.sum(0)[:, None]
    return shares.T @ embeddings.square() - 2 * means * (shares.T @ embeddings) + sizes * means**2


def assign(
    embeddings: Tensor, means: Tensor, variances: Tensor, prior: Tensor, links: Tensor, last: Tensor
) -> Tensor:
    """New log-probabilities, from the Gaussians, the names' ``prior`` and the ``last`` ones."""
    precisions = 1 / variances.clamp_min(1e-12).expand_as(means)
    distances = embeddings.square() @ precisions.T - 2 * embeddings @ (means * precisions).T
    distances += (means.square() * precisions).sum(1)
    evidence = prior - distances / (2 * _LIKELIHOOD_TEMPERATURE)
    for _ in range(_ASSIGNMENT_STEPS):
        last = (evidence + links @ last.exp()).log_softmax(1)
    return last
