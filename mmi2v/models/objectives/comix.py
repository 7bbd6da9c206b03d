"""CoMix, contrast and mix (Sahoo et al., NeurIPS 2021)."""

from functools import partial

import torch
from mmaction.registry import MODELS
from torch import Tensor

from ..layers import as_maps
from ..losses.contrast import supervised_contrast
from .alignment import AlignmentObjective
from .base import Iteration, Mix

_SLOW_SHARES = (0.25, 0.5, 0.75)
_BASE_TEMPERATURE = 0.07  # the published weights are for a loss scaled by temperature over this


def mix_in_background(clips: Tensor, others: Tensor, draws: Tensor, most: float) -> Tensor:
    """Blend each clip with another's median over time, which leaves that one's background."""
    background = others.median(2, keepdim=True).values
    return clips.lerp(background, most * draws)


@MODELS.register_module()
class CoMixObjective(AlignmentObjective):
    """Contrast between the class scores of videos at their full rate and at a lower one.

    In the ``background`` term, a video's positives are itself at the other rate, and itself with a
    background from the other domain. In the ``pseudo`` term, they are the confident target videos
    of its pseudo-class. Both are logged. The two domains need the same batch size.

    Args:
        background_weight, pseudo_weight: The weights of the two terms.
        most_background: A background's share of a mixed clip is drawn from 0 to this.
        threshold: The probability that makes a target video confident.
    """

    def __init__(
        self,
        source: str = 'source',
        target: str = 'target',
        background_weight: float = 0.1,
        pseudo_weight: float = 0.01,
        most_background: float = 0.5,
        threshold: float = 0.7,
        temperature: float = 0.5,
        loss_weight: float = 1.0,
    ) -> None:
        super().__init__(source, target, loss_weight)
        combine = partial(mix_in_background, most=most_background)
        self.mixes = {
            f'{source}_mixed': Mix(source, target, combine),
            f'{target}_mixed': Mix(target, source, combine),
        }
        self.reads = self.over_time = (source, target, *self.mixes)
        self.background_weight = background_weight
        self.pseudo_weight = pseudo_weight
        self.threshold = threshold
        self.temperature = temperature

    def forward(self, step: Iteration) -> dict[str, Tensor]:
        assert step.head is not None
        moments = draw_slow_moments(step.over_time(self.source).shape[1])
        rates = {}  # each (B, 2, C)
        for name in self.reads:
            slow = step.head(as_maps(step.over_time(name)[:, moments]))
            rates[name] = torch.stack([step[name].logits, slow], 1)

        background = self._background(rates, self.source) + self._background(rates, self.target)
        confidence, guesses = rates[self.target].detach().mean(1).softmax(1).max(1)
        confident = confidence >= self.threshold
        pseudo = self._contrast(rates[self.target][confident], guesses[confident])
        loss = self.background_weight * background + self.pseudo_weight * pseudo
        return dict(loss=loss, background=background, pseudo=pseudo)

    def _background(self, rates: dict[str, Tensor], name: str) -> Tensor:
        views = torch.cat([rates[name], rates[f'{name}_mixed']], 1)
        return self._contrast(views, torch.arange(len(views), device=views.device))

    def _contrast(self, views: Tensor, groups: Tensor) -> Tensor:
        """``views`` is ``(B, V, C)`` logits, and ``groups`` has one number for each video."""
        scores = views.softmax(2).flatten(0, 1)
        groups = groups.repeat_interleave(views.shape[1])
        loss = supervised_contrast(scores, groups, self.temperature)
        return loss * self.temperature / _BASE_TEMPERATURE


def draw_slow_moments(total: int) -> list[int]:
    """One moment from each of some even stretches, whose number is drawn too."""
    share = _SLOW_SHARES[int(torch.randint(len(_SLOW_SHARES), ()))]
    stretches = torch.arange(total).tensor_split(max(round(share * total), 1))
    return [int(stretch[torch.randint(len(stretch), ())]) for stretch in stretches]
