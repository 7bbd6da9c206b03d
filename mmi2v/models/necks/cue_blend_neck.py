import itertools

import torch
import torch.nn.functional as F
from mmaction.registry import MODELS
from torch import Tensor, nn

from ..backbones.motion import MOTION_WIDTH

CUES = ('appearance', 'motion', 'order')


@MODELS.register_module()
class CueBlendNeck(nn.Module):
    """Sums up ``FrozenFrames``' steps as one unit vector, from the cues that the source needs.

    The cues are the mean appearance, the mean motion, and the order of events (the later half's
    appearance minus the earlier half's). A cue that doesn't help is noise to a small data set, so
    :meth:`fit` weighs them by the source's labels. It has no trained parameters.
    """

    centre: Tensor
    scale: Tensor

    def __init__(self, in_channels: int) -> None:
        super().__init__()
        self.widths = [in_channels - MOTION_WIDTH, MOTION_WIDTH, in_channels - MOTION_WIDTH]
        self.out_channels = sum(self.widths)
        self.register_buffer('centre', torch.zeros(self.out_channels))
        self.register_buffer('scale', self._spread_out([1.0, 0.0, 0.0]))

    def cues(self, steps: Tensor) -> Tensor:
        """``(N, T, in_channels)`` to the three cues side by side."""
        appearance, motion = steps.split(self.widths[:2], 2)
        mean, half = appearance.mean(1), max(steps.shape[1] // 2, 1)
        length = mean.norm(dim=1, keepdim=True).clamp_min(1e-9)
        order = appearance[:, -half:].mean(1) - appearance[:, :half].mean(1)
        return torch.cat([mean / length, motion.mean(1), order / length], 1)

    def fit(self, cues: Tensor, labels: Tensor, all_videos: bool) -> dict[str, float]:
        """Standardise and weigh the source's cues, and return the weights.

        With any photo in the source, its stillness could give a class away, so appearance alone
        is used.
        """
        self.centre.copy_(cues.mean(0))
        blocks = (cues - cues.mean(0)).split(self.widths, 1)
        sizes = [float(block.square().sum(1).mean().sqrt().clamp_min(1e-6)) for block in blocks]
        standard = [block / size for block, size in zip(blocks, sizes, strict=True)]
        weights = _simplest_good_blend(standard, labels) if all_videos else (1.0, 0.0, 0.0)
        self.scale.copy_(self._spread_out([w / s for w, s in zip(weights, sizes, strict=True)]))
        return dict(zip(CUES, weights, strict=True))

    def forward(self, x: Tensor, data_samples: object = None) -> tuple[Tensor, dict]:
        blend = (self.cues(x.flatten(2).transpose(1, 2)) - self.centre) * self.scale
        return F.normalize(blend, dim=1)[..., None, None, None], {}

    def _spread_out(self, values: list[float]) -> Tensor:
        return torch.cat([torch.full((n,), v) for n, v in zip(self.widths, values, strict=True)])


def _simplest_good_blend(blocks: list[Tensor], labels: Tensor) -> tuple[float, ...]:
    """Blends are scored by nearest class mean, with each item left out of its own mean."""
    members = F.one_hot(labels).float()
    counts = members.sum(0)
    leave_out = (counts / (counts - members).clamp_min(0.5)) ** 2
    gaps = [torch.cdist(x, members.T @ x / counts[:, None]) ** 2 * leave_out for x in blocks]
    accuracy = {}
    for blend in itertools.product((0.0, 0.5, 1.0), repeat=len(blocks)):
        if max(blend) == 1:
            gap = torch.stack([w**2 * part for w, part in zip(blend, gaps, strict=True)]).sum(0)
            accuracy[blend] = float((gap.argmin(1) == labels).float().mean())
    best, size = max(accuracy.values()), len(labels)
    chance_gap = max(0.02, 2 * (best * (1 - best) / size) ** 0.5, 2 / size)

    def complexity(blend: tuple[float, ...]) -> tuple:
        appearance, _, order = blend
        return sum(weight > 0 for weight in blend), order > 0, not appearance, -accuracy[blend]

    return min(
        (blend for blend in accuracy if accuracy[blend] >= best - chance_gap), key=complexity
    )
