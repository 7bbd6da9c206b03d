"""The tables through which the default recipe's steps talk, and their tensors."""

from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn

from ...errors import InputError
from ...stages import Stage
from ...structures.tables import NO_LABEL, Features, Scores, Table, keys_of


@dataclass(frozen=True, eq=False)
class LinearMap(Table):
    """A map from the neck's features, with a row for each output, such as a class."""

    weights: np.ndarray
    bias: np.ndarray

    @classmethod
    def of(cls, weights: Tensor, bias: Tensor) -> LinearMap:
        return cls(np.arange(len(bias)).astype(str), weights.numpy(), bias.numpy())

    def tensors(self) -> tuple[Tensor, Tensor]:
        return torch.from_numpy(self.weights), torch.from_numpy(self.bias)

    def followed_by(self, matrix: Tensor) -> tuple[Tensor, Tensor]:
        """The weights and bias that give ``matrix`` times its outputs."""
        weights, bias = self.tensors()
        return matrix @ weights, matrix @ bias


def read_features(stage: Stage, name: str) -> Tensor:
    return torch.from_numpy(stage.read(name, Features).values)


def read_scores(stage: Stage, name: str) -> Tensor:
    return torch.from_numpy(stage.read(name, Scores).values)


def target_keys(stage: Stage) -> np.ndarray:
    return keys_of(stage.domains.target.segments)


def source_labels(stage: Stage) -> Tensor:
    return torch.tensor(stage.domains.source.labels or [], dtype=torch.long)


def given_labels(stage: Stage) -> Tensor:
    """A person's label for each target segment, or ``NO_LABEL``."""
    return torch.from_numpy(np.where(stage.given.is_given, stage.given.labels, NO_LABEL)).long()


def in_training(stage: Stage) -> Tensor:
    """The target segments that no person has taken out of training."""
    return torch.from_numpy(~stage.given.is_withheld)


def examples(stage: Stage, source: Tensor, target: Tensor) -> tuple[Tensor, Tensor]:
    """The rows and labels of the source, and of the target videos that a person gave a class."""
    given = given_labels(stage)
    has_class = given >= 0
    rows = torch.cat([source, target[has_class]])
    return rows, torch.cat([source_labels(stage), given[has_class]])


def cached_view(stage: Stage) -> str:
    views = stage.model.test_pipeline.cached_views
    if len(views) != 1:
        raise InputError(f'The test_pipeline of {stage.name!r} must end in one ReadFeatures.')
    return min(views)


def model_part[Part: nn.Module](stage: Stage, name: str, kind: type[Part]) -> Part:
    part = dict(stage.recognizer.named_children()).get(name)
    if not isinstance(part, kind):
        raise InputError(f'The steps of {stage.name!r} need model.{name} to be a {kind.__name__}.')
    return part
