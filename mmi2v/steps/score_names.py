"""Adds what the classes' names say of each target video to a source model's guesses."""

from collections.abc import Sequence

import numpy as np
import torch
import torch.nn.functional as F
from mmaction.registry import MODELS, TASK_UTILS
from mmengine.device import get_device
from torch import Tensor

from ..datasets.feature_cache import FeatureCache, FeatureSettings
from ..datasets.reading import ClipShape
from ..errors import DownloadError
from ..log import logger
from ..models.name_matcher import DEFAULT_WEIGHTS, NameMatcher
from ..models.weights.sources import find_weights
from ..stages import Stage, Step
from ..structures.segment import Segment
from ..structures.tables import Scores

_EXAMPLES_PER_CLASS = 16
_MIN_EXAMPLES = 3
_MIN_F1 = 0.6
_VIEWS: dict = dict(plain=[dict(type='CropClip', scale=1.0, centre=True)])


@TASK_UTILS.register_module()
class ScoreNames(Step):
    """A revision of the target's ``scores`` by the stage's ``name_model``, if it has one."""

    reads = writes = ('scores',)
    settings = ('name_model',)
    adapts = True

    def check(self, stage: Stage) -> None:
        if config := stage.settings.name_model:
            try:
                find_weights(config.get('pretrained', DEFAULT_WEIGHTS))
            except DownloadError as error:
                without = f'--cfg-options stages.{stage.name}.name_model=None'
                raise DownloadError(f'{error} To ignore the names, give {without}.') from error
            if config.keys() != {'type'}:  # loading takes seconds, and the default is known to fit
                load_name_model(config)

    def run(self, stage: Stage) -> None:
        if not stage.settings.name_model:
            return
        logits_of = _NameScorer(stage)
        source = stage.domains.source
        labels = torch.tensor(source.labels)
        examples = _spread_over_each_class(labels, len(stage.classes))
        found = logits_of([source.segments[index] for index in examples], 'some of the source')
        pairs = told_apart(found, labels[examples])
        logger.info(f'Using {int(pairs.any(1).sum())} of {len(pairs)} class names')
        if pairs.any():
            guesses = stage.read('scores', Scores)
            logits = logits_of(stage.domains.target.segments, 'the target')
            revised = reweigh(torch.as_tensor(guesses.values), logits, pairs)
            stage.write('scores', Scores(guesses.keys, revised.numpy()))


def load_name_model(config: dict) -> NameMatcher:
    matcher = MODELS.build(config)
    matcher.init_weights()
    return matcher


def told_apart(logits: Tensor, labels: Tensor) -> Tensor:
    """``(C, C)``: the pairs of classes between which the names may move a video.

    Both names must find their own examples, and never confuse the two classes: where they do, the
    source model is the better judge.
    """
    chosen, classes = logits.argmax(1), logits.shape[1]
    hits, picks, sizes = (
        torch.bincount(part, minlength=classes)
        for part in (labels[chosen == labels], chosen, labels)
    )
    telling = (2 * hits >= _MIN_F1 * (picks + sizes)) & (sizes >= _MIN_EXAMPLES)
    beats_own = logits >= logits.gather(1, labels[:, None])
    confused = torch.zeros(classes, classes).index_add(0, labels, beats_own.float()) > 0
    return telling & telling[:, None] & ~confused & ~confused.T


def reweigh(guesses: Tensor, logits: Tensor, pairs: Tensor) -> Tensor:
    """Share probability afresh between each video's best class and those that it is paired with."""
    best = guesses.argmax(1)
    open_to = pairs[best] | F.one_hot(best, len(pairs)).bool()
    shares = (guesses.clamp_min(1e-12).log() + logits).masked_fill(~open_to, -torch.inf).softmax(1)
    return torch.where(open_to, shares * (guesses * open_to).sum(1, keepdim=True), guesses)


class _NameScorer:
    def __init__(self, stage: Stage) -> None:
        matcher = load_name_model(stage.settings.name_model or {}).to(get_device())
        self.weights = matcher.classifier(stage.classes)
        settings = FeatureSettings((stage.settings.feature_cache or {}).get('steps', 4), _VIEWS)
        store = stage.run.store(with_flow=False)
        self.cache = FeatureCache(settings, matcher, store, ClipShape(size=matcher.size))

    def __call__(self, segments: Sequence[Segment], what: str) -> Tensor:
        features = self.cache.features(segments, _VIEWS, f'{what} for the class names')
        means = np.stack([views['plain'].mean(0) for views in features])
        return F.normalize(torch.from_numpy(means), dim=1) @ self.weights.T


def _spread_over_each_class(labels: Tensor, classes: int) -> list[int]:
    members = (torch.where(labels == label)[0] for label in range(classes))
    parts = (part for one in members for part in one.tensor_split(_EXAMPLES_PER_CLASS))
    return [int(part[0]) for part in parts if len(part)]
