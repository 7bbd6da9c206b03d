"""Tests each class's name on the class's own examples."""

import numpy as np
import torch
from mmaction.registry import TASK_UTILS
from torch import Tensor

from ...log import logger
from ...stages import Stage, Step
from ...structures.tables import Features, Scores
from .fitting import class_contrasts
from .tables import examples, read_features

_PRIOR_EXAMPLES = 2


@TASK_UTILS.register_module()
class TrustNames(Step):
    """The ``name_trust`` of each class, from 0 to 1. With no ``names``, it is 0."""

    reads = ('names', 'vocabulary', 'source_embeddings', 'target_embeddings')
    writes = ('name_trust',)
    adapts = True

    def run(self, stage: Stage) -> None:
        trust = torch.zeros(len(stage.classes))
        if stage.find('names', Features):
            names, vocabulary, source, target = (read_features(stage, name) for name in self.reads)
            trust = name_trust(names, vocabulary, *examples(stage, source, target), target.mean(0))
            by_class = dict(
                zip(stage.classes, trust.double().round(decimals=2).tolist(), strict=True)
            )
            stage.record['facts']['name_trust'] = by_class
            if doubted := [name for name, value in by_class.items() if value < 0.5]:
                logger.info(f'Going by examples rather than names for {", ".join(doubted)}')
        stage.write('name_trust', Scores(np.array(stage.classes), trust.numpy()))


def name_trust(
    names: Tensor, vocabulary: Tensor, embeddings: Tensor, labels: Tensor, elsewhere: Tensor
) -> Tensor:
    """How much better each name describes what sets its examples apart than any word would.

    A name that beats the vocabulary's words, and the other names, by two of the words' standard
    deviations gets 1. So codes, and names that the model can't read, get about 0. A class with
    few examples is judged more by the others, and one with none has only its name.
    """
    contrasts, _, counts = class_contrasts(embeddings, labels, len(names), elsewhere)
    by_words = contrasts @ vocabulary.T
    by_names = contrasts @ names.T
    rivals = torch.maximum(by_words.mean(1), by_names.mean(1))
    leads = (by_names.diag() - rivals) / by_words.std(1).clamp_min(1e-9)
    alone = torch.where(counts > 0, leads / 2, 1).clamp(0, 1)
    usual = alone.mean()
    own = (alone * (1 + usual)).clamp_max(1)  # among telling names, a weak one is likely real too
    pooled = (counts * own + _PRIOR_EXAMPLES * usual) / (counts + _PRIOR_EXAMPLES)
    return torch.where(counts > 0, pooled, 1)
