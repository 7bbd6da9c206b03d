"""Runs a recognizer over videos, one at a time, shared out over the ranks."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.utils.data import DataLoader, Dataset

from ..datasets.pipeline import Pipeline, clips_of
from ..datasets.samples import Samples
from ..distributed import rank_and_world
from ..errors import TrainingError
from ..log import progress
from ..models.recognizers.two_stream import predict_clips
from ..seeds import derive_seed
from ..upstream.convolution import repair_convolutions
from .processes import from_all_ranks


class Outputs(NamedTuple):
    """``scores`` is ``(N, C)``. By stream, ``features`` is ``(N, D)`` and ``guesses`` ``(N,)``."""

    scores: np.ndarray
    features: dict[str, np.ndarray]
    guesses: dict[str, np.ndarray]


@dataclass
class VideoDataset(Dataset):
    """One clip of each video. ``seed`` matters only to a pipeline that draws."""

    samples: Samples
    pipeline: Pipeline
    original: bool = True
    seed: int = 0

    def results(self, index: int) -> dict:
        seed = derive_seed(self.seed, self.samples.media[index].digest)
        reader = self.samples.reader(index, self.original)
        return self.pipeline(reader, self.samples.clip, seed, seed + 1)

    def __getitem__(self, index: int) -> dict[str, Tensor]:
        return clips_of(self.results(index))


@dataclass(frozen=True)
class Predictor:
    recognizer: nn.Module
    autocast: torch.dtype | None = None
    workers: int = 0

    def one(self, clips: dict[str, Tensor]) -> tuple[Tensor, dict]:
        """See ``predict_clips``."""
        with self._evaluating() as device:
            return predict_clips(self.recognizer, {k: v.to(device) for k, v in clips.items()})

    def all(self, videos: VideoDataset, what: str) -> Outputs:
        """Every rank must call this, and each gets the outputs for all videos."""
        rank, world = rank_and_world()
        count = len(videos.samples)
        parts = from_all_ranks(self._run(videos, range(rank, count, world), what))
        return _stack([parts[index % world][index // world] for index in range(count)])

    def some(self, videos: VideoDataset, indices: Sequence[int], what: str) -> Outputs:
        """The outputs for some videos, on this rank alone."""
        return _stack(self._run(videos, indices, what))

    def _run(self, videos: VideoDataset, indices: Sequence[int], what: str) -> list[tuple]:
        pinned = self.workers > 0 and torch.cuda.is_available()
        loader = DataLoader(
            videos, None, sampler=indices, num_workers=self.workers, pin_memory=pinned
        )
        rows = []
        with self._evaluating() as device:
            for clips in progress(loader, what, len(indices)):
                clips = {name: clip.to(device, non_blocking=True) for name, clip in clips.items()}
                scores, streams = predict_clips(self.recognizer, clips)
                # Copies, since thousands of small views would keep their large bases alive.
                features = {name: out[0][0].cpu().numpy().copy() for name, out in streams.items()}
                guesses = {
                    name: int(out[1][0].mean(0)[: len(scores)].argmax())
                    for name, out in streams.items()
                }
                rows.append((scores.cpu().numpy().copy(), features, guesses))
        return rows

    @contextmanager
    def _evaluating(self) -> Iterator[torch.device]:
        device, was_training = next(self.recognizer.parameters()).device, self.recognizer.training
        self.recognizer.eval()
        repair_convolutions(self.recognizer)
        with torch.no_grad(), torch.autocast(device.type, self.autocast, bool(self.autocast)):
            yield device
        self.recognizer.train(was_training)


def _stack(rows: list[tuple]) -> Outputs:
    scores, features, guesses = zip(*rows, strict=True)
    if not np.isfinite(scores).all():
        raise TrainingError("The model's scores are not finite, so it can label nothing.")
    by_stream = (
        {stream: np.stack([row[stream] for row in column]) for stream in column[0]}
        for column in (features, guesses)
    )
    return Outputs(np.stack(scores), *by_stream)
