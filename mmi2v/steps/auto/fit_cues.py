"""Finds out how much appearance, motion and the order of events tell the classes apart."""

from collections.abc import Sequence

import numpy as np
import torch
import torch.nn.functional as F
from mmaction.registry import TASK_UTILS
from torch import Tensor

from ...log import logger
from ...models.necks.cue_blend_neck import CUES, CueBlendNeck
from ...stages import Stage, Step
from ...structures.segment import Segment
from ...structures.tables import Features, keys_of
from .fitting import class_means, evenly_chosen, minimise
from .tables import cached_view, examples, given_labels, in_training, model_part, source_labels

_MOST_EXAMPLES = 4096
_SEGMENTS_AT_ONCE = 8192
_APPEARANCE_PRICE = 0.003
_APPEARANCE_HEAD_START = 0.25
_LEAST_SHARE = 0.02


@TASK_UTILS.register_module()
class FitCues(Step):
    """The fitting of the model's ``CueBlendNeck``, and both domains' features after it.

    Each cue is standardised and weighted by what it tells of the classes of the source and of a
    person's labels. A photo has appearance alone, so its stillness says nothing of its class.
    """

    writes = ('source_features', 'target_features')

    def run(self, stage: Stage) -> None:
        neck = model_part(stage, 'neck', CueBlendNeck)
        segments = stage.domains.source.segments, stage.domains.target.segments
        source = _cues_of(stage, neck, segments[0], 'the source')
        target = _cues_of(stage, neck, segments[1], 'the target')
        is_video = torch.tensor([segment.length > 1 for segment in segments[0]], dtype=torch.bool)
        has_cue = torch.stack([torch.ones_like(is_video), is_video, is_video], 1)
        # A source-only run must learn nothing from the target.
        usable = in_training(stage) & (not stage.run.source_only)

        centre, spreads = _statistics(source, has_cue, target[usable], neck.widths)
        rows = source - centre
        labels = source_labels(stage)
        known = has_cue
        if (usable & (given_labels(stage) >= 0)).any():
            rows, labels = examples(stage, rows, target - target[usable].mean(0))
            known = F.pad(has_cue, (0, 0, 0, len(rows) - len(source)), value=True)
        standard = (rows / neck.per_channel(spreads)).split(neck.widths, 1)
        shares = cue_shares(standard, known, labels)
        scale = neck.per_channel(shares.sqrt() / spreads)
        neck.centre.copy_(centre)
        neck.scale.copy_(scale)

        source = _with_photos_filled_in((source - centre) * scale, is_video, stage, neck.widths[0])
        stage.write('source_features', Features(keys_of(segments[0]), source.numpy()))
        target = (target - centre) * scale
        stage.write('target_features', Features(keys_of(segments[1]), target.numpy()))
        by_cue = dict(zip(CUES, shares.double().round(decimals=2).tolist(), strict=True))
        stage.record['facts']['cue_shares'] = by_cue
        used = (f'{cue} ({share:.0%})' for cue, share in by_cue.items() if share)
        logger.info(f'Telling the classes apart by {", ".join(used)}')


def cue_shares(cues: Sequence[Tensor], has_cue: Tensor, labels: Tensor) -> Tensor:
    """The weights, summing to 1, that best predict each example's class from the others' means.

    A weight has a price, so a cue that adds nothing gets none. Appearance is the cheapest.

    Args:
        cues: ``(N, D)`` for each cue, centred and of unit spread.
        has_cue: ``(N, 3)``.
    """
    labels = labels.unique(return_inverse=True)[1]
    counts = torch.bincount(labels)
    rows = evenly_chosen(torch.where(counts[labels] > 1)[0], _MOST_EXAMPLES)
    if len(counts) < 2 or not len(rows):
        return torch.tensor([1.0, 0.0, 0.0])
    pairs = zip(cues, has_cue.T, strict=True)
    gaps = torch.stack([_left_out_gaps(cue, known, labels, rows) for cue, known in pairs], 2)
    other_price = 0.02 + 0.3 / len(rows) ** 0.5  # few examples favour a cue by chance
    prices = torch.tensor([_APPEARANCE_PRICE, other_price, other_price])

    def loss(roots: Tensor) -> Tensor:
        return F.cross_entropy(-gaps @ roots.square(), labels[rows]) + prices @ roots.square()

    weights = minimise(loss, torch.ones(len(cues))).square()
    weights[1:] *= weights[1:] > _LEAST_SHARE * weights.sum()
    weights[0] += _APPEARANCE_HEAD_START
    return weights / weights.sum()


def _left_out_gaps(cue: Tensor, has_cue: Tensor, labels: Tensor, rows: Tensor) -> Tensor:
    """Squared distances from some rows to each class's mean, with a row left out of its own."""
    classes = int(labels.max()) + 1
    means, counts = class_means(cue[has_cue], labels[has_cue], classes)
    others = counts - F.one_hot(labels[rows], classes)
    gaps = (torch.cdist(cue[rows], means) * counts.clamp_min(1) / others.clamp_min(1)).square()
    alone = cue[rows].square().sum(1, keepdim=True)
    return torch.where(others > 0, gaps, alone) * has_cue[rows, None]


def _cues_of(stage: Stage, neck: CueBlendNeck, segments: Sequence[Segment], what: str) -> Tensor:
    cues = [torch.empty(0, neck.out_channels)]
    view = cached_view(stage)
    for start in range(0, len(segments), _SEGMENTS_AT_ONCE):
        part = segments[start : start + _SEGMENTS_AT_ONCE]
        features = stage.model.dataset(stage.recognizer, part, [view], what).features or []
        steps = np.stack([by_view[view] for by_view in features])
        cues.append(neck.cues(torch.from_numpy(steps)))
    return torch.cat(cues)


def _statistics(
    source: Tensor, has_cue: Tensor, target: Tensor, widths: list[int]
) -> tuple[Tensor, Tensor]:
    """The centre and each cue's spread: the source's, or the target's if the source lacks it."""
    centres = []
    spreads = []
    for own, known, other in zip(
        source.split(widths, 1), has_cue.T, target.split(widths, 1), strict=True
    ):
        rows = own[known] if known.sum() > 1 else torch.cat([own[known], other])
        centres.append(rows.sum(0) / max(len(rows), 1))
        spreads.append(
            rows.var(0).sum().sqrt().clamp_min(1e-4) if len(rows) > 1 else torch.ones(())
        )
    return torch.cat(centres), torch.stack(spreads)


def _with_photos_filled_in(source: Tensor, is_video: Tensor, stage: Stage, width: int) -> Tensor:
    """A photo gets the mean motion and order of its class's videos."""
    labels = source_labels(stage)
    means, _ = class_means(source[is_video, width:], labels[is_video], len(stage.classes))
    source[~is_video, width:] = means[labels[~is_video]]
    return source
