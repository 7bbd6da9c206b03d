from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..fileio.store import FrameStore, Media
from .pipeline import ClipReader, ClipShape


@dataclass(frozen=True)
class Samples:
    """Readable media, with all that it takes to turn each into clips.

    Attributes:
        labels: Source labels or pseudo-labels.
        features: Each one's cached features, if the model runs on those.
    """

    media: Sequence[Media]
    store: FrameStore
    clip: ClipShape
    labels: np.ndarray | None = None
    features: Sequence[dict[str, np.ndarray]] | None = None

    def __len__(self) -> int:
        return len(self.media)

    def reader(self, index: int, original: bool = False) -> ClipReader:
        features = self.features[index] if self.features else {}
        return ClipReader(self.media[index], self.store, original, features)
