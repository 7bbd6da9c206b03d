"""Makes one classifier of the source's examples and the classes' names."""

from dataclasses import dataclass

import torch
import torch.nn.functional as F
from mmaction.registry import TASK_UTILS
from torch import Tensor

from ...errors import InputError
from ...stages import Stage, Step
from ...structures.tables import Features, Scores
from .embed_names import NAME_SCALE
from .fit_source import SOURCE_SCALE
from .fitting import class_contrasts, minimise, weighted_mean
from .link_neighbours import Graph
from .tables import (
    LinearMap,
    given_labels,
    in_training,
    read_features,
    read_scores,
    source_labels,
    target_keys,
)

_PRIOR_VIDEOS = 10
_FACTOR_SPREAD = 0.25  # the prior on the log of the factors that a person's labels fit


@TASK_UTILS.register_module()
@dataclass(eq=False)
class WeighEvidence(Step):
    """Each class's logit as a weighted mean of two: by its examples, and by its name.

    A name weighs its ``name_trust``. Examples weigh more the more of what sets them apart is
    still there in the target. A person's labels then correct both weights.

    Attributes:
        source_weight: That of many examples that look just like the target. A name's is up to 1.
        largest_shift: A mean logit over the target up to about this size is put down to the
            change of domain, and taken off. A larger one shows which classes are common.
    """

    reads = ('source_features', 'target_features', 'name_trust', 'links')
    writes = ('classifier', 'scores')
    adapts = True

    source_weight: float = 2.5
    largest_shift: float = 1.0

    def check_data(self, stage: Stage) -> None:
        shown = {*source_labels(stage).tolist(), *given_labels(stage).tolist()}
        lacking = [name for label, name in enumerate(stage.classes) if label not in shown]
        if lacking and not stage.settings.name_model:
            raise InputError(
                f'With name_model=None every class needs an example, and {lacking[0]!r} has none.'
            )

    def run(self, stage: Stage) -> None:
        graph = Graph.of(stage)
        target = graph.features
        counts_as = in_training(stage).float()
        if stage.find('strangeness', Scores):
            strangeness = read_scores(stage, 'strangeness')
            counts_as *= (-graph.extend(strangeness, graph.settle(strangeness))[:, 0]).sigmoid()
        trust = read_scores(stage, 'name_trust')
        contrasts, centre, support = _examples(stage, target, counts_as, trust)
        carried = carry_over(contrasts, target - centre, counts_as)
        stage.record['facts']['source_carry_over'] = round(carried, 2)
        weight = self.source_weight * carried**2 * support
        total = (trust + weight).clamp_min(1e-6)

        source_weights = (SOURCE_SCALE * weight / total)[:, None] * F.normalize(contrasts, dim=1)
        source_bias = -source_weights @ centre
        mean_logits = weighted_mean(
            F.linear(target, source_weights, source_bias), counts_as, _PRIOR_VIDEOS
        )
        source_bias -= domain_shift(mean_logits, self.largest_shift)
        source_logits = F.linear(target, source_weights, source_bias)
        name_weights, name_bias, name_logits = _by_names(stage, trust, total, target)

        given = given_labels(stage)[graph.rows]
        by_source, by_names = fit_factors(
            graph.settle(source_logits), graph.settle(name_logits), given
        )
        weights = by_source * source_weights + by_names * name_weights
        stage.write(
            'classifier', LinearMap.of(weights, by_source * source_bias + by_names * name_bias)
        )
        logits = by_source * source_logits + by_names * name_logits
        stage.write('scores', Scores(target_keys(stage), logits.numpy()))


def carry_over(contrasts: Tensor, target: Tensor, counts_as: Tensor) -> float:
    """How far target videos go towards a class's mean, where its examples go 1 on average."""
    reach = target @ contrasts.T / contrasts.square().sum(1).clamp_min(1e-9)
    return float(weighted_mean(reach.amax(1), counts_as).clamp(0.05, 1))


def domain_shift(mean_logits: Tensor, largest: float) -> Tensor:
    """What to take off the target's mean logits: all if they are small, and little if not."""
    centred = mean_logits - mean_logits.mean()
    return centred * largest**2 / (largest**2 + centred.square().mean()).clamp_min(1e-9)


def fit_factors(first: Tensor, second: Tensor, given: Tensor) -> tuple[float, float]:
    """The factors on two sets of logits that best predict a person's labels. They start at 1.

    Each class gets a bias of its own here, since people label some classes more than others.
    """
    has_class = given >= 0
    classes, labels = given[has_class].unique(return_inverse=True)
    if len(classes) < 2:
        return 1.0, 1.0
    evidence = torch.stack([first, second], 2)[has_class][:, classes]

    def loss(values: Tensor) -> Tensor:
        log_factors, bias = values.split([2, len(classes)])
        misfit = F.cross_entropy(evidence @ log_factors.exp() + bias, labels, reduction='sum')
        return (misfit + (log_factors / _FACTOR_SPREAD).square().sum() / 2) / len(labels)

    factors = minimise(loss, torch.zeros(2 + len(classes)))[:2].exp()
    return float(factors[0]), float(factors[1])


def _examples(
    stage: Stage, target: Tensor, counts_as: Tensor, trust: Tensor
) -> tuple[Tensor, Tensor, Tensor]:
    """The classes' contrasts, their centre, and how well each is known, from 0 to 1.

    A person's labels serve only for a class that has no source items, and as far as its name
    doesn't. Elsewhere they would favour whichever classes were labelled most.
    """
    classes = len(stage.classes)
    middle = weighted_mean(target, counts_as)
    source = read_features(stage, 'source_features')
    contrasts, centre, counts = class_contrasts(source, source_labels(stage), classes, middle)
    given = given_labels(stage)
    stand_ins, _, given_counts = class_contrasts(
        target[given >= 0], given[given >= 0], classes, middle
    )
    has_source = counts > 0
    support = torch.where(
        has_source, counts / (counts + 2), (1 - trust) * given_counts / (given_counts + 2)
    )
    return torch.where(has_source[:, None], contrasts, stand_ins), centre, support


def _by_names(
    stage: Stage, trust: Tensor, total: Tensor, target: Tensor
) -> tuple[Tensor, Tensor, Tensor]:
    """The names' weights and bias on the neck's features, and their logits for the target."""
    if not stage.find('names', Features):
        return torch.zeros(()), torch.zeros(()), torch.zeros(len(target), len(trust))
    names = read_features(stage, 'names')
    directions = (NAME_SCALE * trust / total)[:, None] * (names - weighted_mean(names, trust))
    weights, bias = stage.read('embedding_map', LinearMap).followed_by(directions)
    return weights, bias, read_features(stage, 'target_embeddings') @ directions.T
