import torch
from torch import Tensor, nn


class MemoryBank(nn.Module):
    """One feature and one pseudo-label for each video. Nothing in it carries gradient.

    Ranks write the same global batch in the same order, so their banks stay equal.
    """

    features: Tensor
    lengths: Tensor
    labels: Tensor
    written: Tensor

    def __init__(self, size: int, width: int) -> None:
        super().__init__()
        self.register_buffer('features', torch.zeros(size, width))
        self.register_buffer('lengths', torch.ones(size))  # saves a pass over the bank per search
        self.register_buffer('labels', torch.full((size,), -1))
        self.register_buffer('written', torch.zeros(size, dtype=torch.bool))

    def fill(self, features: Tensor, labels: Tensor) -> None:
        """Write every slot."""
        device = self.features.device
        for slots in torch.arange(len(features)).split(1024):
            self.write(slots.to(device), features[slots].to(device), labels[slots].to(device))

    @torch.no_grad()
    def write(self, slots: Tensor, features: Tensor, labels: Tensor, momentum: float = 0.0) -> None:
        """``t <- momentum * t + (1 - momentum) * feature``. A first sighting is stored as it is."""
        # A video may be in a batch twice. Its last copy wins, on every device.
        order = torch.arange(len(slots), device=slots.device)
        last = ((slots[:, None] == slots) * order).argmax(1)
        features = features[last]
        labels = labels[last]
        old = self.features[slots]
        kept = momentum * self.written[slots, None]
        new = kept * old + (1 - kept) * features
        # A step that a gradient scaler skips must leave no NaN behind.
        finite = new.isfinite().all(1)
        self.features[slots] = new = torch.where(finite[:, None], new, old)
        self.lengths[slots] = new.norm(dim=1).clamp_min(1e-12)
        self.labels[slots] = torch.where(finite, labels, self.labels[slots])
        self.written[slots] |= finite

    @torch.no_grad()
    def similarities(self, queries: Tensor) -> Tensor:
        """Cosines, ``(B, size)``, with minus infinity for slots that were never written."""
        cosines = nn.functional.normalize(queries, dim=1) @ self.features.T / self.lengths
        return cosines.masked_fill(~self.written, -torch.inf)
