"""What an objective is, and what it gets to see of a step."""

from collections.abc import Callable
from dataclasses import dataclass, field

from torch import Tensor, nn

from ..memory_bank import MemoryBank


@dataclass(frozen=True)
class Branch:
    """One view of the global batch, after the recognizer. Every rank sees the same.

    Attributes:
        features: ``(B, D)``, pooled, before dropout.
        logits: ``(B, K)``.
        indices: ``(B,)``, each sample's place in its set.
        labels: ``(B,)``, source labels or pseudo-labels. Never the target's answers.
    """

    features: Tensor
    logits: Tensor
    indices: Tensor
    labels: Tensor | None = None


@dataclass(frozen=True)
class Step:
    """One stream's share of a training step.

    Attributes:
        banks: The banks that objectives asked for, by branch, already written for this step.
        progress: Finished epochs over all epochs.
        classify: The head's own classification loss, of logits and labels.
        flow: The flow stream's step, for objectives that work across streams.
    """

    branches: dict[str, Branch]
    banks: dict[str, MemoryBank] = field(default_factory=dict)
    progress: float = 0.0
    classify: Callable[[Tensor, Tensor], Tensor] = nn.functional.cross_entropy
    flow: 'Step | None' = None

    def __getitem__(self, branch: str) -> Branch:
        return self.branches[branch]

    def labels(self, branch: str) -> Tensor:
        labels = self.branches[branch].labels
        assert labels is not None, f"{branch!r} is missing from the objective's `labelled`."
        return labels


@dataclass(frozen=True)
class Sizes:
    """The width of the features, and the numbers of classes and of the head's outputs."""

    features: int
    classes: int
    outputs: int


class Objective(nn.Module):
    """One named term of the training loss. Subclasses say what they read, and own their parts.

    Attributes:
        reads: Branches that it sends gradient into.
        observes: Branches that it reads without gradient.
        labelled: Those of the two above whose labels it needs.
        banks: Branches whose features it needs a bank of.
        owns_statistics: If set, only this branch moves BatchNorm's running statistics.
        across_streams: Run once on both streams, not once on each.
    """

    reads: tuple[str, ...] = ()
    observes: tuple[str, ...] = ()
    labelled: tuple[str, ...] = ()
    banks: tuple[str, ...] = ()
    owns_statistics: str | None = None
    across_streams = False

    def __init__(self, loss_weight: float = 1.0) -> None:
        super().__init__()
        self.loss_weight = float(loss_weight)

    @property
    def branches(self) -> tuple[str, ...]:
        return self.reads + self.observes + self.banks

    def build(self, sizes: Sizes) -> None:
        """Make the parts whose shapes depend on the recognizer."""

    def forward(self, step: Step) -> dict[str, Tensor]:
        """The unweighted ``loss``, and any other scalars to log."""
        raise NotImplementedError

    def check(self, logged: dict[str, float]) -> None:
        """Raise ``TrainingError`` if the means of the logged values show a failed run."""
