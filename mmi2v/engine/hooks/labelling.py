from collections.abc import Mapping
from typing import Any

import numpy as np
from mmaction.registry import HOOKS
from mmengine.hooks import Hook

from ..pseudo_labels import PseudoLabels


def hook_class(config: Mapping[str, Any]) -> Any:
    return HOOKS.get(config['type']) if isinstance(config['type'], str) else config['type']


class LabellingHook(Hook):
    """Decides the pseudo-labels that a stage hands on, in place of its model's predictions."""

    def check(self, stage: Any) -> None:
        """Raise ``InputError`` if it doesn't suit the stage. Called before any stage starts."""

    def pseudo_labels(self, runner: Any) -> PseudoLabels:
        """Called on every rank, after training."""
        raise NotImplementedError

    def selections_by_epoch(self) -> list[np.ndarray]:
        """What it would have selected after each epoch, for scoring."""
        return []
