import numpy as np
from mmengine.hooks import Hook
from mmengine.runner import Runner

from ...structures.batch import SetInfo
from ...structures.tables import Labels


class LabellingHook(Hook):
    """A hook that decides, while a stage trains, the pseudo-labels that it hands on."""

    def check(self, branch_sets: dict[str, SetInfo]) -> None:
        """Raise ``InputError`` if it doesn't suit these branches. Called before any stage."""

    def pseudo_labels(self, runner: Runner) -> Labels:
        """Labels for some or all of the target. Called on every rank, after training."""
        raise NotImplementedError

    def selections_by_epoch(self) -> list[np.ndarray]:
        """Which of those it would have selected after each epoch, for scoring."""
        return []
