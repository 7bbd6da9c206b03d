"""What the datasets hand to the model for one training step."""

from dataclasses import dataclass
from typing import NamedTuple

from torch import Tensor

Clips = dict[str, Tensor]  # by stream: `rgb`, and in a two-stream run `flow`


class SetInfo(NamedTuple):
    """What a model may know of a set of samples.

    Attributes:
        size: How many samples it has, or 0 where they come with no index.
        in_source: Whether a warm start may read it.
    """

    name: str
    size: int
    labelled: bool
    in_source: bool


@dataclass(frozen=True)
class Sample:
    """One item of a ``CrossDomainDataset``, in all its views.

    Attributes:
        index: Its place in its set.
        step, quota: The step that it was drawn for, and how many of its set that step takes over
            all processes. Only ``CrossDomainSampler`` knows them.
    """

    set_info: SetInfo
    index: int
    label: int
    views: dict[str, Clips]
    step: int | None = None
    quota: int | None = None


class Views(NamedTuple):
    """This rank's share of one branch. Without a ``quota``, all ranks' shares are equally long."""

    clips: Clips
    indices: Tensor
    labels: Tensor
    set_info: SetInfo
    quota: int | None = None


class Moment(NamedTuple):
    """Where in training a batch comes.

    Attributes:
        seed: The same on every rank.
        progress: Finished epochs over all epochs.
    """

    seed: int = 0
    progress: float = 0.0
    warming_up: bool = False


class Batch(NamedTuple):
    """The branches of one step. Only ``SemiSupervisedTrainLoop`` fills in the ``moment``."""

    branches: dict[str, Views]
    moment: Moment | None = None
