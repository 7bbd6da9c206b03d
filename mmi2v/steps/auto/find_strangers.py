"""Finds the videos that show none of the classes, by the words that describe them."""

from dataclasses import dataclass

import numpy as np
import torch
import torch.nn.functional as F
from mmaction.registry import TASK_UTILS
from torch import Tensor

from ...models.heads.neighbour_head import familiarity, strangeness
from ...stages import Stage, Step
from ...structures.tables import NO_LABEL, NONE_LABEL, Features, Scores
from .fitting import class_means, weighted_mean
from .link_neighbours import Graph
from .tables import LinearMap, examples, given_labels, read_features, read_scores, target_keys

# The scales of the logits over the vocabulary: of a video, of a class's name, and of a word that
# stands in for a stranger. A real stranger is more familiar than such a word by the offset.
_VIDEO_SCALE = 50.0
_NAME_SCALE = 10.0
_WORD_SCALE = 8.0
_WORD_OFFSET = 0.34
_SPREAD = 0.18  # of the familiarity, among strangers and among the classes' own videos
_TELLING_GAPS = (0.2, 0.35)  # two Gaussians that are closer can't be told from one
_ODD_VIDEOS = 2  # so many unfamiliar videos are expected among the classes' own
_SHARES = (0.08, 0.9)  # a target without strangers doesn't promise that new videos have none


@dataclass(frozen=True, eq=False)
class Words(LinearMap):
    """The logits of a vocabulary's words, and each word's ``(V, C)`` share in the classes."""

    shares: np.ndarray


@TASK_UTILS.register_module()
@dataclass(eq=False)
class FindStrangers(Step):
    """Each target video's log-odds of being a stranger: one that shows none of the classes.

    A vocabulary of 400 actions describes each video and each class. A stranger's words are not
    any class's. The target is taken as a mixture of strangers and of the classes' own videos, and
    the share of each is estimated. With no name model there are no words, and only a person's
    labels tell of strangers.

    The rule for new videos always allows for some strangers. Where the target has fewer, the
    ``none_discount`` lowers the log-odds of its own videos.

    Attributes:
        bias: Added to every video's log-odds. Above 0, more videos get none.
    """

    reads = ('names', 'vocabulary', 'name_trust', 'links')
    writes = ('strangeness', 'words', 'none_rule', 'none_discount')
    adapts = True

    bias: float = 0.0

    def run(self, stage: Stage) -> None:
        given = given_labels(stage)
        if stage.find('names', Features):
            known, strangers_level = self._describe(stage)
            graph = Graph.of(stage)
            settled = graph.settle(known[:, None])[:, 0]
            slope, bias, found = fit_mixture(settled, strangers_level, given[graph.rows])
            discount = min(_log_odds(found) - _log_odds(_SHARES[0]), 0)
        else:
            known = torch.zeros(len(given))
            slope = discount = 0.0
            share = ((given == NONE_LABEL).sum() + 0.01) / ((given != NO_LABEL).sum() + 2)
            bias = _log_odds(float(share))
        rule = torch.tensor([slope, bias + self.bias])
        stage.write('none_rule', Scores(np.array(['slope', 'bias']), rule.numpy()))
        stage.write('none_discount', Scores(np.array(['anchors']), np.array([discount], 'float32')))
        stage.write('strangeness', Scores(target_keys(stage), strangeness(known, rule).numpy()))

    def _describe(self, stage: Stage) -> tuple[Tensor, float]:
        """Each target video's familiarity, and a typical stranger's."""
        names = read_features(stage, 'names')
        vocabulary = read_features(stage, 'vocabulary')
        target = read_features(stage, 'target_embeddings')
        words = torch.cat([vocabulary, names])
        rows, labels = examples(stage, read_features(stage, 'source_embeddings'), target)
        profiles = class_profiles(words, rows, labels, read_scores(stage, 'name_trust'))

        weights, bias = stage.read('embedding_map', LinearMap).followed_by(_VIDEO_SCALE * words)
        keys = np.concatenate([stage.read(name, Features).keys for name in ('vocabulary', 'names')])
        stage.write('words', Words(keys, weights.numpy(), bias.numpy(), profiles.T.numpy()))
        likeness = _likeness(words, len(vocabulary))[: len(vocabulary)]
        strangers_level = familiarity(_WORD_SCALE * likeness, profiles).median() + _WORD_OFFSET
        return familiarity(_VIDEO_SCALE * target @ words.T, profiles), float(strangers_level)


def class_profiles(words: Tensor, embeddings: Tensor, labels: Tensor, trust: Tensor) -> Tensor:
    """``(C, V)``: the distribution of each class over the words, which end with the classes' names.

    It is the mean of its examples' distribution and, as far as that is trusted, its name's: half
    on the name itself, and half on the words that are like it.
    """
    classes = len(trust)
    described = (_VIDEO_SCALE * embeddings @ words.T).softmax(1)
    by_examples, counts = class_means(described, labels, classes)
    likeness = _likeness(words, len(words) - classes)[-classes:, :-classes]
    by_name = torch.cat([(_NAME_SCALE * likeness).softmax(1), torch.eye(classes)], 1) / 2
    profiles = (counts / (counts + 2))[:, None] * by_examples + trust[:, None] * by_name
    return F.normalize(profiles, p=1, dim=1)


def fit_mixture(known: Tensor, strangers_level: float, given: Tensor) -> tuple[float, float, float]:
    """The slope and bias that turn familiarity into the log-odds of none, and the share found.

    Two Gaussians of one spread are fitted by expectation-maximisation. The strangers' mean is
    held at ``strangers_level``, so a target without any is not split in two. Where the classes'
    own videos are hardly more familiar than that, words tell little, and the share stays low.
    """
    is_given = given != NO_LABEL
    is_none = (given == NONE_LABEL).float()
    own_level = known.quantile(0.9)
    share = torch.tensor(0.3)
    for _ in range(50):
        gap = (own_level - strangers_level).clamp_min(0)
        slope = -gap / _SPREAD**2
        bias = share.logit() - slope * (strangers_level + gap / 2)
        chances = torch.where(is_given, is_none, (slope * known + bias).sigmoid())
        own_level = weighted_mean(known, 1 - chances)
        share = weighted_mean(chances, torch.ones(len(known)), prior_rows=5)
        share = share.clamp(_SHARES[0], float(np.interp(gap, _TELLING_GAPS, _SHARES)))
    found = (chances.sum() - _ODD_VIDEOS).clamp_min(0) / len(known)
    return float(slope), float(bias), float(found)


def _log_odds(share: float) -> float:
    return float(torch.tensor(share).logit(eps=1e-4))


def _likeness(words: Tensor, vocabulary_size: int) -> Tensor:
    """Cosines between texts, without what all the vocabulary's words have in common."""
    centred = F.normalize(words - words[:vocabulary_size].mean(0), dim=1)
    return centred @ centred.T
