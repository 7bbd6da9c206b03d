"""What an objective is, and what it gets to see of a training step."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from types import MappingProxyType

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
        over_time: ``(B, T, D)``, the features before pooling over time, if an objective asks.
        draws: ``(B,)``, the numbers that a mixed branch was made with.
    """

    features: Tensor
    logits: Tensor
    indices: Tensor
    labels: Tensor | None = None
    over_time: Tensor | None = None
    draws: Tensor | None = None


@dataclass(frozen=True)
class Mix:
    """A branch that is made of two others, sample by sample. It has ``first``'s labels.

    Attributes:
        combine: Takes both branches' clips as floats, and one draw from ``[0, 1)`` for each
            sample, shaped to broadcast over them. Clips are ``(N, views, T, H, W, C)`` pixels or
            ``(N, views, T, D)`` cached features. The default is mixup.
    """

    first: str
    second: str
    combine: Callable[[Tensor, Tensor, Tensor], Tensor] = Tensor.lerp


@dataclass(frozen=True)
class Iteration:
    """One stream's share of a training step.

    Attributes:
        banks: The banks that objectives asked for, by branch, already written for this step.
        progress: Finished epochs over all epochs.
        classify: The head's own classification loss, of logits and labels.
        flow: The flow stream's share, for objectives that work across streams.
        teacher: What the moving average of the recognizer makes of the branches it was asked for.
        head: The recognizer's head, for objectives that run it again on other features.
    """

    branches: dict[str, Branch]
    banks: dict[str, MemoryBank] = field(default_factory=dict)
    progress: float = 0.0
    classify: Callable[[Tensor, Tensor], Tensor] = nn.functional.cross_entropy
    flow: Iteration | None = None
    teacher: dict[str, Branch] = field(default_factory=dict)
    head: nn.Module | None = None

    def __getitem__(self, branch: str) -> Branch:
        return self.branches[branch]

    def labels(self, branch: str) -> Tensor:
        labels = self.branches[branch].labels
        assert labels is not None, f"{branch!r} is missing from the objective's `labelled`."
        return labels

    def over_time(self, branch: str) -> Tensor:
        features = self.branches[branch].over_time
        assert features is not None, f"{branch!r} is missing from the objective's `over_time`."
        return features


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
        over_time: Those of the two above whose features it needs before pooling over time.
        banks: Branches whose features it needs a bank of.
        mixes: Further branches by name, which ``reads`` and ``observes`` may then list.
        teacher_observes: Branches for the teacher, a moving average of the recognizer.
        teacher_momentum: The share of the teacher's weights that each step keeps.
        relabels: Branches whose set gets new labels from :meth:`relabel` before every epoch.
        owns_statistics: If set, only this branch moves BatchNorm's running statistics.
        across_streams: Run once on both streams, not once on each.
    """

    reads: tuple[str, ...] = ()
    observes: tuple[str, ...] = ()
    labelled: tuple[str, ...] = ()
    over_time: tuple[str, ...] = ()
    banks: tuple[str, ...] = ()
    mixes: Mapping[str, Mix] = MappingProxyType({})
    teacher_observes: tuple[str, ...] = ()
    teacher_momentum = 0.999
    relabels: tuple[str, ...] = ()
    owns_statistics: str | None = None
    across_streams = False

    def __init__(self, loss_weight: float = 1.0) -> None:
        super().__init__()
        self.loss_weight = float(loss_weight)

    @property
    def passes(self) -> tuple[str, ...]:
        """The branches, mixed ones included, that it needs the recognizer to see."""
        return self.reads + self.observes + self.banks

    @property
    def branches(self) -> tuple[str, ...]:
        """The branches that have to be loaded for it."""
        parts = [name for mix in self.mixes.values() for name in (mix.first, mix.second)]
        names = (*self.passes, *self.teacher_observes, *self.relabels, *parts)
        return tuple(name for name in names if name not in self.mixes)

    def build(self, sizes: Sizes) -> None:
        """Make the parts whose shapes depend on the recognizer."""

    def forward(self, step: Iteration) -> dict[str, Tensor]:
        """The unweighted ``loss``, and any other scalars to log."""
        raise NotImplementedError

    def relabel(self, branch: str, whole_set: Branch, progress: float) -> Tensor:
        """A label for every sample of the branch's set, or -1 for none.

        ``whole_set`` is the recognizer's output for all of them, in evaluation mode. Every branch
        of that set has these labels until the next epoch.
        """
        raise NotImplementedError

    def check(self, logged: dict[str, float]) -> None:
        """Raise ``TrainingError`` if the means of the logged values show a failed run."""
