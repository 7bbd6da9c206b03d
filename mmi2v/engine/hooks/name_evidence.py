"""Adds what the classes' names say of each target video to a source model's guesses."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
import torch.nn.functional as F
from mmaction.registry import MODELS
from mmengine.device import get_device
from torch import Tensor

from ...datasets.feature_cache import FeatureCache, FeatureSettings
from ...datasets.pipeline import ClipShape
from ...fileio.store import Media
from ...log import logger
from ..processes import on_each_node

_EXAMPLES_PER_CLASS = 16
_MIN_EXAMPLES = 3
_MIN_F1 = 0.6
_VIEWS: dict = dict(plain=[dict(type='CropClip', scale=1.0, centre=True)])


def with_name_evidence(stage: Any, guesses: Tensor) -> Tensor:
    """The target's ``(N, C)`` probabilities, revised by the stage's ``name_model``."""
    if not stage.name_model:
        logger.warning(
            "The classes' names are not used, since name_model's weights can't be downloaded. "
            'Once they can, the same command trains again with them.'
        )
        return guesses
    logits_of, source = _NameScorer(stage), stage.domains.source
    labels = torch.tensor(source.labels)
    examples = _spread_over_each_class(labels, len(stage.classes))
    found = logits_of([source.media[index] for index in examples], 'some of the source')
    pairs = told_apart(found, labels[examples])
    trusted = pairs.any(1)
    others = [name for name, is_used in zip(stage.classes, trusted, strict=True) if not is_used]
    logger.info(
        f'Using {int(trusted.sum())} of {len(trusted)} class names'
        + (f". These don't pick out their source items: {', '.join(others)}" if others else '')
    )
    if not trusted.any():
        return guesses
    return reweigh(guesses, logits_of(stage.domains.target.media, 'the target'), pairs)


def load_name_model(config: dict) -> Any:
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
    def __init__(self, stage: Any) -> None:
        matcher = load_name_model(stage.name_model).to(get_device())
        self.weights = matcher.classifier(stage.classes)
        settings = FeatureSettings((stage.settings.feature_cache or {}).get('steps', 4), _VIEWS)
        store = stage.run.store(with_flow=False)
        self.cache = FeatureCache(settings, matcher, store, ClipShape(size=matcher.size))

    def __call__(self, media: Sequence[Media], what: str) -> Tensor:
        on_each_node(lambda: self.cache.fill(media, _VIEWS, f'{what} for the class names'))
        means = np.stack([one['plain'].mean(0) for one in self.cache.load(media, _VIEWS)])
        return F.normalize(torch.from_numpy(means), dim=1) @ self.weights.T


def _spread_over_each_class(labels: Tensor, classes: int) -> list[int]:
    members = (torch.where(labels == label)[0] for label in range(classes))
    parts = (part for one in members for part in one.tensor_split(_EXAMPLES_PER_CLASS))
    return [int(part[0]) for part in parts if len(part)]
